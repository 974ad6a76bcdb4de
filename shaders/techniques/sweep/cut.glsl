// The two cuts: the heights that part the upper layer from the middle one, and that from the lowest.

#include "shadow/map.glsl"

const vec2 CUT_FRACTIONS = vec2(0.5, 0.125);  // of the way from a receiver to its highest blocker
const float LAYER_TEXEL = 2.0;  // of the map's texels: the width of one of the lower layers'
const float CUT_CELL = 32.0;    // and of one of the cuts'

uniform sampler2D cuts;  // weighted sums of the heights that receivers ask for, and the weight

// 0 in a cell for which no wide penumbra has asked. The layers are not drawn there.
vec2 cut_heights(vec2 position) {
    vec3 sums = textureLod(cuts, position * map_texel, 0.0).xyz;
    ivec2 cell = clamp(ivec2(position / CUT_CELL), ivec2(0), textureSize(cuts, 0) - 1);
    return min(texelFetch(cuts, cell, 0).z, sums.z) > 0.0 ? sums.xy / sums.z : vec2(0.0);
}
