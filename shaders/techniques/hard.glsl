#include "shadow/resolve.glsl"

Shadow shadow(Receiver r, ivec2 pixel) {
    return Shadow(hard_shadow(r), false);
}
