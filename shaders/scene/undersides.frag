// The light's pass once more, at half the size, for where each blocker of the first layer ends.
// Between the two it is solid, so its sides cast though they are edge-on to the light.

#include "scene/material.glsl"
#include "shadow/map.glsl"

uniform sampler2D second_depth;

const float MOST_STEP_TEXELS = 2.0;  // of penumbra; more, and four texels show two blockers

void main() {
    vec2 corner = 2.0 * gl_FragCoord.xy;
    vec4 first = heights_round(corner);
    float second = 1.0 - textureLod(second_depth, corner * map_texel, 0.0).r;
    float height = 1.0 - gl_FragCoord.z;
    bool one_blocker = (largest(first) - smallest(first)) * penumbra_scale < MOST_STEP_TEXELS;
    bool nothing_between = height > second - edge_height(height);
    bool ends_it = CLIPPED == 1 || !gl_FrontFacing;  // a leaf is its own underside
    if (!(one_blocker && nothing_between && ends_it)) discard;
    clip_leaves();
}
