// How far a coarse seed is from a cell, and which seed the cell should keep.

#include "shadow/map.glsl"
#include "shadow/outline.glsl"
#include "techniques/seed.glsl"

// The least radius of a penumbra from the seed that touches `position`.
float gap_to(Seed seed, float side, vec2 position) {
#if SHAPED
    if (outline_is_square) return rectangle_gap(seed.position - cell_centre(position, side), side);
#endif
    return gap_to_cell(seed, position, side);
}

// The cone from a point toward the light holds a seed if penumbra_scale * (the seed's height - the
// point's) exceeds their gap. So the seed of least cost is the first to enter the cone of
// any point over this cell, however high or low the point lies.
float cone_cost(Seed seed, float side, vec2 position) {
    return gap_to(seed, side, position) - penumbra_scale * seed.height;
}
