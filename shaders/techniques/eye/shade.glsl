// Shades each pixel from the seed that the flood has brought it.

#include "techniques/edge.glsl"
#include "techniques/eye/surface.glsl"

uniform sampler2D flood, hard_shadows;

Shadow shadow(Receiver r, ivec2 pixel) {
    float hard = gbuffer_at(hard_shadows, pixel).x;
    Seed seed = unpack_seed(gbuffer_at(flood, pixel));
    Surface surface = surface_at(pixel);
    vec3 there = offset_of(seed.position, seed.behind);
    float radius = seed.height / texel_metres(surface.offset);
    bool is_soft = exists(seed) && lies_on(surface, there) && radius > max(min(r.sides.x, r.sides.y), 1.0);
    if (!is_soft) return Shadow(hard, false);

    // A seed is the last dark pixel, so the boundary lies half a pixel beyond it.
    vec4 own = map_from_offset * vec4(surface.offset, 1.0), other = map_from_offset * vec4(there, 1.0);
    vec2 away = other.xy / other.w - own.xy / own.w;
    float pixels = distance(seed.position, vec2(pixel) + 0.5);
    float beyond = 0.5 * (pixels > 0.0 ? length(away) / pixels : 0.5 * (r.sides.x + r.sides.y));
    return Shadow(past_edge(r, r.position + away, radius, hard >= 0.5, beyond), false);
}
