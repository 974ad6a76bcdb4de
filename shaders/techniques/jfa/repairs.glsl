// Later additions to the 2007 method, which all lie in how a receiver gets its seed.

uniform sampler2D flood;

const float SEARCH_TAPS = 24.0;

Seed seed_at(vec2 position) {
    vec4 stored = textureLod(flood, atlas_uv(position), 0.0);
#if POSITIONS_ALONE  // see keep.glsl; the map still has the heights
    vec2 centre = round(65535.0 * stored.xy) - 0.5;
    float behind = min(min(height_at(centre - vec2(1, 0)), height_at(centre + vec2(1, 0))),
                       min(height_at(centre - vec2(0, 1)), height_at(centre + vec2(0, 1))));
    return Seed(centre, behind, stored.x > 0.0 ? height_at(centre) : 0.0);
#else
    return unpack_seed(stored);
#endif
}

// An edge brings no light if what lies behind it blocks as well, as in a joint between two stones.
bool is_covered(Receiver r, Seed seed) {
    return seed.behind > blocking_height(r, seed.position) + edge_height(r.height) + length(r.slope);
}

// A texel keeps one seed, for all that lies under it. Close to a joint or a ledge, that is not the
// silhouette which this receiver needs, but the texels round about have that one.
Seed seed_for(Receiver r, float rise) {
    Seed seed = seed_at(r.position);
#if !NEAREST
    bool lit = rise <= 0.0, is_useless = !lit && is_covered(r, seed);
    float least = is_useless ? 1.0 : remoteness(r, seed), search = min(penumbra_scale * rise, reach);
    if (lit) search = distance(seed.position, r.position) < 4.0 ? 8.0 : 0.0;
    bool is_mistaken = exists(seed) && search > 1.0 && (lit || is_useless);
    vec2 heading = vec2(1.0, 0.0);
    for (float i = is_mistaken ? 1.0 : SEARCH_TAPS + 1.0; i <= SEARCH_TAPS; i++) {
        Seed other = seed_at(r.position + heading * search * i / SEARCH_TAPS);
        float own = !lit && is_covered(r, other) ? 1.0 : remoteness(r, other);
        if (own < least) seed = other;
        least = min(least, own);
        heading = rotated(heading, GOLDEN_TURN);
    }
    if (least >= 1.0) seed.height = 0.0;
#endif
    return seed;
}
