#include "shadow/pcss.glsl"
#include "shadow/pyramid/search.glsl"

Shadow shadow(Receiver r, ivec2 pixel) {
    return pcss(r, pixel, search_radius(r));
}
