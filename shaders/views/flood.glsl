// What the flood has reached. The hue is the way to the texel's seed, and it dims with distance.

#include "views/flood_view.glsl"

vec3 paint(vec2 position, float span) {
    Seed seed = any_seed(position, span);
    if (!exists(seed)) return relief(position);
    vec2 away = (position - seed.position) / flood_unit();
    vec3 hue = 0.6 + 0.4 * cos(atan(away.y, away.x + 1e-6) + vec3(0.0, 2.1, 4.2));
    return mix(vec3(1.0), hue, min(length(away) / 3.0, 1.0)) / (1.0 + length(away) / 48.0);
}
