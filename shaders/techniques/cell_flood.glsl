// The coarse flood of `jfa-sweep`, and of the survey that gives pixels their cascades.

#include "techniques/jump.glsl"
#include "shadow/map.glsl"
#include "shadow/outline.glsl"

vec3 place_of(ivec2 cell) {
    return vec3((vec2(cell) + 0.5) * float(CELL), 0.0);
}

// The cone from a point toward the light holds a seed if penumbra_scale * (the seed's height - the
// point's) exceeds their gap. So the seed of least cost is the first to enter the cone of
// any point over this cell, however high or low the point lies.
float cost(Seed seed, vec3 place) {
    float away = distance(seed.position, place.xy);
    if (NEAREST == 0) away = gap_to_cell(seed, place.xy, float(CELL));
#if SHAPED
    if (outline_is_square) away = rectangle_gap(seed.position - place.xy, float(CELL));
#endif
    return NEAREST == 1 ? away : away - penumbra_scale * seed.height;
}
