// The 2007 method's last step: the one seed that the flood has brought gives the penumbra.

#include "techniques/edge.glsl"
#include "techniques/seed.glsl"

uniform float reach;  // of the flood, in texels

// The flood's seed for the receiver, whose own blocker is `rise` above it. In 2007 that was one read.
Seed seed_for(Receiver r, float rise);

float radius_of(Receiver r, Seed seed) {
    return penumbra_scale * (seed.height - r.height);
}

// The distance to the seed as a fraction of its penumbra's radius; 1 or more if it throws none here.
float remoteness(Receiver r, Seed seed) {
    vec2 away = abs(seed.position - r.position);
    bool counts = exists(seed) && radius_of(r, seed) >= 1.0 && max(away.x, away.y) <= reach + 0.5;
    return counts ? length(away) / (radius_of(r, seed) + 0.5) : 1.0;
}

Shadow shadow(Receiver r, ivec2 pixel) {
    float rise = blocker_rise(r, r.position);
    Seed seed = seed_for(r, rise);
    if (remoteness(r, seed) >= 1.0) return Shadow(hard_shadow(r), false);
    return Shadow(past_edge(r, seed.position, radius_of(r, seed), rise <= 0.0, 0.5), false);
}

#include "techniques/jfa/repairs.glsl"
