// The penumbra map.

#include "views/flood_view.glsl"

vec3 paint(vec2 position, float span) {
    Seed seed = seed_at(position);
    float height = height_at(position);
    bool inner = height > 0.5 * (seed.height + seed.behind);
    float receiver = inner ? seed.behind : height;
    float side = flood_unit();
    float away = side > 1.0 ? gap_to_cell(seed, position, side) : distance(position, seed.position);
    float fraction = away / (penumbra_scale * (seed.height - receiver));
    if (!exists(seed) || receiver <= 0.0 || !(fraction < 1.0)) return relief(position);
    return penumbra_color(inner, fraction);
}
