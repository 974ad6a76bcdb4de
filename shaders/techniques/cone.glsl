// What the coarse flood says of the cone from a point toward the light.

#include "shadow/map.glsl"
#include "shadow/outline.glsl"
#include "techniques/seed.glsl"

uniform sampler2D flood;

// The first seed to enter the cone of any point at `position`.
Seed cone_seed(vec2 position) {
    float flood_texels = ceil(map_size / float(CELL)) * float(CELL);
    return unpack_seed(textureLod(flood, position / flood_texels, 0.0));
}

// The least radius of a penumbra from the seed that touches `position`.
float gap_to(Seed seed, vec2 position) {
#if SHAPED
    vec2 centre = cell_centre(position, float(CELL));
    if (outline_is_square) return rectangle_gap(seed.position - centre, float(CELL));
#endif
    return gap_to_cell(seed, position, float(CELL));
}
