// What the flood has reached.

#include "views/flood_view.glsl"

vec3 paint(vec2 position, float span) {
    Seed seed = any_seed(position, span);
    return exists(seed) ? flood_color((position - seed.position) / flood_unit()) : relief(position);
}
