// The widest penumbra on a receiver. Its own cell's seed is the deepest in its cone, but a higher
// blocker may have only just entered it. That one is the seed of the cells nearer to it.

#include "shadow/pyramid/search.glsl"
#include "techniques/cone.glsl"

uniform float search_beyond;  // past this many texels, the flood may not have brought any seed

const float SEARCH_TAPS = SHAPED == 1 ? 8.0 : 4.0;  // a strip has no use for those that head across it

// A surface that the light grazes rises far within a cell, but is no blocker to itself.
bool clears_own_plane(Receiver r, Seed seed, float side) {
    return seed.height > blocking_height(r, seed.position) + side * length(r.slope);
}

// The result also holds for points within `extent` of the receiver.
float upper_radius(Receiver r, float extent) {
    float bound = bounded_radius(r.position, extent, r.height, widest_penumbra(r));
#if FLOOD
    vec3 point = vec3(r.position, r.height);
    float tap = 0.5, widest = seed_radius(cone_seed(r.position), float(CELL), point, extent);
    bool may_be_wider = bound > 1.1 * widest && (widest > 0.0 || bound > search_beyond);
    vec2 heading = vec2(1.0, 0.0);
    if (may_be_wider) do {
        Seed seed = cone_seed(r.position + rim_of(r, heading) * bound * (tap + 1.0) / SEARCH_TAPS);
        // The seed is the nearest part of its blocker to the tap, and not quite so to the receiver.
        float slack = extent + 0.1 * penumbra_scale * (seed.height - r.height);
        if (clears_own_plane(r, seed, float(CELL))) widest = max(widest, seed_radius(seed, float(CELL), point, slack));
        heading = rotated(heading, GOLDEN_TURN);
    } while (++tap < SEARCH_TAPS);
    return widest;
#else
    return max(bound, 0.0);
#endif
}
