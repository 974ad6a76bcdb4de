#include "shadow/resolve.glsl"

uniform int taps;

Shadow shadow(Receiver r, ivec2 pixel) {
    float radius = min(4.0, widest_penumbra(r)), lit = 0.0;
    for (int i = 0; i < taps; i++) {
        lit += is_lit(r, r.position + radius * direction(2.0 * PI * float(i) / float(taps)));
    }
    return Shadow(lit / float(taps), false);
}
