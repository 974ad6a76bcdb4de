// The flood over the cells of cell_seeds.glsl: for each layer of `jfa-sweep`, and for the cascades.

#include "techniques/jump.glsl"
#include "techniques/gap.glsl"

// The third number is the cell's layer.
vec3 place_of(ivec2 cell) {
    int layer = LOWER * int(cell.x >= target_size.y);
    return vec3((vec2(cell.x - layer * target_size.y, cell.y) + 0.5) * float(CELL), layer);
}

float cost(Seed seed, vec3 place) {
#if LOWER
    if (seed.behind != place.z) return NEVER;
#endif
    if (NEAREST == 0) return cone_cost(seed, float(CELL), place.xy);
#if SHAPED
    if (outline_is_square) return gap_to(seed, float(CELL), place.xy);
#endif
    return distance(seed.position, place.xy);
}
