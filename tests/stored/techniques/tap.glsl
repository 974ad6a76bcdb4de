#include "shadow/resolve.glsl"

Shadow shadow(Receiver r, ivec2 pixel) {
    return Shadow(is_lit(r, r.position + 6.0 * sqrt(phase.y) * direction(2.0 * PI * phase.x)), false);
}
