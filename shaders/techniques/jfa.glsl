// The penumbra from one seed, taken as a straight edge across the light's disc.

#include "shadow/resolve.glsl"
#include "techniques/seed.glsl"

uniform sampler2D flood;

Shadow shadow(Receiver r, ivec2 pixel) {
    Seed seed = unpack_seed(textureLod(flood, r.position * map_texel, 0.0));
    float radius = penumbra_scale * (seed.height - r.height);
    float away = distance(seed.position, r.position);
    bool lit = is_lit(r, r.position) > 0.0;

    // In shadow, the edge brings no light if what lies behind it blocks as well.
    float doubt = edge_height(r.height) + length(r.slope);
    bool behind_blocks = seed.behind > blocking_height(r, seed.position) + doubt;
    bool still_covered = NEAREST == 0 && !lit && behind_blocks;
    if (!exists(seed) || radius < 1.0 || away > radius + 0.5 || still_covered) {
        return Shadow(hard_shadow(r), false);
    }
    // The edge itself lies half a texel outside the seed's centre.
    vec2 normal = away > 0.0 ? (r.position - seed.position) / away : vec2(1.0, 0.0);
    return Shadow(fraction_before(r.outline, normal * radius, (lit ? away : -away) - 0.5), false);
}
