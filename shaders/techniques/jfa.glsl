// The 2007 method: one seed of the flood gives the penumbra.

#include "techniques/edge.glsl"
#include "techniques/seed.glsl"

uniform sampler2D flood;
uniform float reach;  // of the flood, in texels

const float SCOUTS = 24.0;

Seed seed_at(vec2 position) {
    return unpack_seed(textureLod(flood, position * map_texel, 0.0));
}

// An edge brings no light if what lies behind it blocks as well, as in a joint between two stones.
bool is_covered(Receiver r, Seed seed) {
    float doubt = edge_height(r.height) + length(r.slope);
    return seed.behind > blocking_height(r, seed.position) + doubt;
}

// The distance to the seed as a fraction of its penumbra's radius; 1 or more if it throws none here.
float remoteness(Receiver r, Seed seed, bool lit) {
    float radius = penumbra_scale * (seed.height - r.height);
    vec2 away = abs(seed.position - r.position);
    bool counts = exists(seed) && radius >= 1.0 && max(away.x, away.y) <= reach + 0.5;
    counts = counts && (NEAREST == 1 || lit || !is_covered(r, seed));
    return counts ? length(away) / (radius + 0.5) : 1.0;
}

Shadow shadow(Receiver r, ivec2 pixel) {
    float rise = blocker_rise(r, r.position);
    bool lit = rise <= 0.0;
    Seed seed = seed_at(r.position);
    float least = remoteness(r, seed, lit);

    // A texel keeps one seed, for all that lies under it. Close to a joint or a ledge, that is not
    // the silhouette which this receiver needs, but the texels round about have that one.
    float gap = distance(seed.position, r.position), search = min(penumbra_scale * rise, reach);
    if (lit) search = gap < 4.0 ? 8.0 : 0.0;
    bool is_mistaken = NEAREST == 0 && r.in_map && exists(seed) && search > 1.0;
    is_mistaken = is_mistaken && (lit || is_covered(r, seed));
    vec2 heading = vec2(1.0, 0.0);
    for (float i = is_mistaken ? 1.0 : SCOUTS + 1.0; i <= SCOUTS; i++) {
        Seed other = seed_at(r.position + heading * search * i / SCOUTS);
        float own = remoteness(r, other, lit);
        if (own < least) seed = other;
        least = min(least, own);
        heading = rotated(heading, GOLDEN_TURN);
    }
    if (least >= 1.0) return Shadow(hard_shadow(r), false);
    return Shadow(past_edge(r, seed.position, penumbra_scale * (seed.height - r.height), lit, 0.5), false);
}
