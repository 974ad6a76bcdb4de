// One seed for each cell of CELL^2 texels that is not flat: its centre and its greatest height.
// Every cell has its least height in the place of `behind`, which the pyramid reads.

#include "shadow/cell.glsl"
#include "techniques/seed.glsl"

vec4 kernel(ivec2 texel) {
    Cell cell = read_cell(texel);
    // To count a flat cell would make a slanting floor seem to tower over itself.
    float height = cell.has_edge ? cell.highest : 0.0;
    return pack_seed(Seed((vec2(texel) + 0.5) * float(CELL), cell.lowest, height));
}
