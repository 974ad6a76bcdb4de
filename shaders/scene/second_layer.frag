// The light's pass again, at half the size, without what the first has seen: depth peeling.

#include "scene/material.glsl"
#include "shadow/map.glsl"

const float LEAST_GAP_TEXELS = 2.0;  // of penumbra; a closer surface would add nothing to the first

void main() {
    float first = smallest(heights_round(2.0 * gl_FragCoord.xy)), height = 1.0 - gl_FragCoord.z;
    float gap = first - height - edge_height(height);
    if (gap * penumbra_scale <= LEAST_GAP_TEXELS) discard;
    clip_leaves();
}
