#include "techniques/vogel.glsl"

uniform int taps;
uniform float radius_texels;

Shadow shadow(Receiver r, ivec2 pixel) {
    float radius = min(radius_texels, widest_penumbra(r));
    if (!r.in_map || radius <= MIN_SOFT_TEXELS) return Shadow(hard_shadow(r), false);
    return filtered(r, spiral_for(pixel), radius, taps);
}
