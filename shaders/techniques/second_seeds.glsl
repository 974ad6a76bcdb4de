// One seed for each cell of the second layer that holds anything, at its greatest height.

#include "gpu/quad.glsl"
#include "techniques/seed.glsl"

uniform sampler2D second_depth;

vec4 kernel(ivec2 cell) {
    const int SIDE = CELL / 2;  // in the layer's own texels
    vec4 nearest = vec4(1.0);
    for (int y = 1; y < SIDE; y += 2) {
        for (int x = 1; x < SIDE; x += 2) {
            vec2 corner = vec2(cell * SIDE + ivec2(x, y));
            nearest = min(nearest, gather(second_depth, corner, vec2(2.0 / map_size)));
        }
    }
    return pack_seed(Seed((vec2(cell) + 0.5) * float(CELL), 0.0, 1.0 - smallest(nearest)));
}
