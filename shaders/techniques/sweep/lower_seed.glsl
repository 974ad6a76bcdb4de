// The two lower layers are flooded together. A texel holds the middle layer's seed in red and green,
// and the lowest one's in blue and alpha, each as the number of its cell and its height.

#include "techniques/seed.glsl"

const float LOWER_CELL = 16.0;       // in texels of the map
const float CELLS_IN_A_ROW = 4096.0;  // more than any map has

vec2 pack_lower_seed(ivec2 cell, float height) {
    return vec2(float(cell.x) + CELLS_IN_A_ROW * float(cell.y), height);
}

Seed unpack_lower_seed(vec2 stored) {
    float row = floor(stored.x / CELLS_IN_A_ROW);
    return Seed((vec2(stored.x - CELLS_IN_A_ROW * row, row) + 0.5) * LOWER_CELL, 0.0, stored.y);
}
