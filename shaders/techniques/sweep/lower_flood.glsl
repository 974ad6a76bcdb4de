// One pass of the jump flood, as in cell_flood.glsl, for the seeds of both lower layers at once.

#include "techniques/gap.glsl"
#include "techniques/sweep/lower_seed.glsl"

uniform sampler2D flood;
uniform int jump;

// `best` is a packed seed, and its cost.
void keep_better(inout vec3 best, vec2 candidate, vec2 place) {
    Seed seed = unpack_lower_seed(candidate);
    float cost = cone_cost(seed, LOWER_CELL, place);
    if (exists(seed) && cost < best.z) best = vec3(candidate, cost);
}

vec4 kernel(ivec2 cell) {
    vec2 place = (vec2(cell) + 0.5) * LOWER_CELL;
    vec3 middle = vec3(0.0, 0.0, 1e30), lowest = middle;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec4 candidates = fetch(flood, cell + ivec2(x, y) * jump);
            keep_better(middle, candidates.rg, place);
            keep_better(lowest, candidates.ba, place);
        }
    }
    return vec4(middle.xy, lowest.xy);
}
