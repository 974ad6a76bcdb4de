// One seed for each cell that holds an edge, from the pyramid's finest level.

#include "techniques/seed.glsl"

uniform sampler2D fine_bounds;

vec4 kernel(ivec2 cell) {
    vec2 bounds = fetch(fine_bounds, cell).xy;
    Seed seed = Seed((vec2(cell) + 0.5) * float(CELL), bounds.y, bounds.x);
    return exists(seed) ? pack_seed(seed) : vec4(0.0);
}
