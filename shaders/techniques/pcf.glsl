#include "shadow/vogel.glsl"

uniform int taps;
uniform float radius_texels;  // of the single map of fit = "scene", so that every cascade agrees

Shadow shadow(Receiver r, ivec2 pixel) {
    float radius = penumbra_scale > 0.0 ? radius_texels * scene_texel : 0.0;
    if (radius <= MIN_SOFT_TEXELS) return Shadow(hard_shadow(r), false);
    return filtered(r, spiral_for(pixel), radius, taps);
}
