// The coarse flood of `jfa-sweep`, and of the survey that gives pixels their cascades.

#include "techniques/jump.glsl"
#include "techniques/gap.glsl"

vec3 place_of(ivec2 cell) {
    return vec3((vec2(cell) + 0.5) * float(CELL), 0.0);
}

float cost(Seed seed, vec3 place) {
    if (NEAREST == 0) return cone_cost(seed, float(CELL), place.xy);
#if SHAPED
    if (outline_is_square) return gap_to(seed, float(CELL), place.xy);
#endif
    return distance(seed.position, place.xy);
}
