// The tiles that need a search, by the pyramid.

#include "shadow/lit_tiles.glsl"
#include "shadow/pyramid/search.glsl"

bool is_clear(vec2 position, float extent, float lowest) {
    float radius = MAX_RADIUS_FRACTION * map_size;
    radius = bounded_radius(position, extent + 1.0, lowest, min(radius, 1.5 * widest_penumbra(position, lowest)));
    return radius <= 0.0 && 2.0 * extent < cell_side(1e6);
}
