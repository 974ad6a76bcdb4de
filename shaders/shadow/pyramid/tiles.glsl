// The tiles that need a search, by the pyramid.

#include "shadow/tile_verdicts.glsl"

bool is_clear(vec2 position, float extent, float lowest) {
    return tile_radius(position, extent, lowest) <= 0.0 && 2.0 * extent < cell_side(1e6);
}
