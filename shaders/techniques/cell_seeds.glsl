// One seed for each cell of CELL^2 texels that is not flat: its centre and its greatest height.

#include "shadow/cell.glsl"
#include "techniques/seed.glsl"

vec4 kernel(ivec2 texel) {
    Cell cell = read_cell(texel);
    Seed seed = Seed((vec2(texel) + 0.5) * float(CELL), cell.lowest, cell.highest);
    return cell.has_edge ? pack_seed(seed) : vec4(0.0);
}
