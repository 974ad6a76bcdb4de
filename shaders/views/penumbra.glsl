// The penumbra map: inner penumbrae (under the occluder) in orange, outer ones in blue.

#include "views/flood_view.glsl"

vec3 paint(vec2 position, float span) {
    Seed seed = seed_at(position);
    float height = height_at(position);
    bool inner = height > 0.5 * (seed.height + seed.behind);
    float receiver = inner ? seed.behind : height;
    // A coarse seed stands for its whole cell and one texel round it.
    float extent = flood_unit() > 1.0 ? 0.5 * flood_unit() + 1.0 : 0.0;
    float away = length(max(abs(position - seed.position) - extent, 0.0));
    float share = away / (penumbra_scale * (seed.height - receiver));
    if (!exists(seed) || receiver <= 0.0 || !(share < 1.0)) return relief(position);
    return (inner ? vec3(1.0, 0.55, 0.15) : vec3(0.25, 0.65, 1.0)) * (1.0 - 0.65 * share);
}
