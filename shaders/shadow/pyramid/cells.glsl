// For each cell, the greatest height of an edge and the least height of all. A flat cell has no
// edge: counting it would make a slanting floor seem to tower over itself.

#include "shadow/cell.glsl"

vec4 kernel(ivec2 texel) {
    Cell cell = read_cell(texel);
    return vec4(cell.has_edge ? cell.highest : 0.0, cell.lowest, 0.0, 0.0);
}
