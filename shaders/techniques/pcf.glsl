#include "shadow/vogel.glsl"

uniform int taps;
uniform float radius_texels;  // of the single map of fit = "scene", so that every cascade agrees
uniform float scene_texel;    // one of those, in this view's texels

Shadow shadow(Receiver r, ivec2 pixel) {
    float radius = min(radius_texels * scene_texel, widest_penumbra(r));
    if (!r.in_map || radius <= MIN_SOFT_TEXELS) return Shadow(hard_shadow(r), false);
    return filtered(r, spiral_for(pixel), radius, taps);
}
