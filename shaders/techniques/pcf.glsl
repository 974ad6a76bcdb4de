#include "techniques/vogel.glsl"

uniform int taps;
uniform float radius_texels;

Shadow shadow(Receiver r, ivec2 pixel) {
    float radius = min(radius_texels, widest_penumbra(r));
    bool soft = r.in_map && radius > MIN_SOFT_TEXELS;
    Shadow result = filtered(r, spiral_for(pixel), soft ? radius : 0.0, taps);
    return soft ? result : Shadow(hard_shadow(r), false);
}
