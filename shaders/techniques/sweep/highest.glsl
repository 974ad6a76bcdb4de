// The widest penumbra on a receiver. Its own cell's seed is the deepest in its cone, but a higher
// blocker may have only just entered it. That one is the seed of the cells nearer to it.

#include "shadow/pyramid/search.glsl"
#include "techniques/cone.glsl"
#include "techniques/sweep/cut.glsl"

uniform float search_beyond;  // past this many texels, the flood may not have brought any seed

const float SEARCH_TAPS = 12.0;
const vec3 UPPER = vec3(1, 0, 0), MIDDLE = vec3(0, 1, 0), LOWEST = vec3(0, 0, 1);

// The cone's seed in one `layer`, whose flood is `seeds`.
Seed layer_seed(sampler2D seeds, vec3 layer, vec2 position) {
    if (layer == UPPER) return cone_seed(position);
    vec2 uv = atlas_cell_uv(clamp(position, 0.5, map_size - 0.5), LOWER_CELL);
    return unpack_seed(textureLod(seeds, vec2(0.5 * (uv.x + layer.z), uv.y), 0.0));
}

// A surface that the light grazes rises far within a cell, but is no blocker to itself.
bool clears_own_plane(Receiver r, Seed seed, float side) {
    return seed.height > blocking_height(r, seed.position) + side * length(r.slope);
}

// No radius is wider than `bound`. The result also holds for points within `extent` of the receiver.
float widest_radius(sampler2D seeds, vec3 layer, Receiver r, float bound, float extent) {
    vec3 point = vec3(r.position, r.height);
    float side = layer == UPPER ? float(CELL) : LOWER_CELL;
    float widest = seed_radius(layer_seed(seeds, layer, r.position), side, point, extent);
    vec2 heading = vec2(1.0, 0.0);
    bool may_be_wider = bound > 1.1 * widest && (widest > 0.0 || bound > search_beyond);
    for (float i = may_be_wider ? 0.5 : SEARCH_TAPS; i < SEARCH_TAPS; i++) {
        vec2 there = r.position + rim_of(r, heading) * bound * (i + 1.0) / SEARCH_TAPS;
        Seed seed = layer_seed(seeds, layer, there);
        // The seed is the nearest part of its blocker to the tap, and not quite so to the receiver.
        float slack = extent + 0.1 * penumbra_scale * (seed.height - r.height);
        if (clears_own_plane(r, seed, side)) widest = max(widest, seed_radius(seed, side, point, slack));
        heading = rotated(heading, GOLDEN_TURN);
    }
    return widest;
}

float upper_radius(Receiver r, float extent) {
    float bound = bounded_radius(r.position, extent, r.height, widest_penumbra(r));
    return widest_radius(flood, UPPER, r, bound, extent);
}
