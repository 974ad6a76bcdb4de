// The two cuts: the heights that part the upper layer from the middle one, and that from the lowest.

#include "shadow/map.glsl"

const vec2 CUT_FRACTIONS = vec2(0.5, 0.125);  // of the way from a receiver to its highest blocker
const float LAYER_TEXEL = 2.0;  // of the map's texels: the width of one of the lower layers'
const float CUT_CELL = 32.0;    // and of one of the cuts'
const float LOWER_CELL = 16.0;  // and of a cell of their flood

uniform sampler2D cuts;    // weighted sums of the heights that receivers ask for, and the weight
uniform sampler2D layers;  // see scene/layers.frag

// The mean of what the receivers round about have asked for; 0 if none has.
vec2 blended_cuts(vec2 position) {
    vec3 sums = textureLod(cuts, in_atlas(position * map_texel, 0.51 * CUT_CELL * map_texel), 0.0).xyz;
    return sums.xy / max(sums.z, 1e-30);
}

// 0 in a cell for which no wide penumbra has asked. The layers are not drawn there.
vec2 cut_heights(vec2 position) {
    vec2 size = view_size(cuts), cell = clamp(floor(position / CUT_CELL), vec2(0.0), size - 1.0);
    bool is_asked = texelFetch(cuts, ivec2(cell + vec2(0.0, atlas_row * size.y)), 0).z > 0.0;
    return is_asked ? blended_cuts(position) : vec2(0.0);
}

// The heights of the middle layer and of the lowest.
vec2 lower_tops(vec2 position) {
    return 1.0 - textureLod(layers, atlas_uv(position), 0.0).rg;
}
