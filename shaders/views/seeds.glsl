// The seeds, before any flooding.

#include "views/flood_view.glsl"

vec3 paint(vec2 position, float span) {
    return exists(any_seed(position, span)) ? SEED_COLOR : relief(position);
}
