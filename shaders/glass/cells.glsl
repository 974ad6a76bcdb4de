// The greatest and the least height of the glass in each cell of CELL^2 of the map's texels.

#include "glass/maps.glsl"

vec4 kernel(ivec2 cell) {
    vec2 bounds = vec2(0.0, 1.0);
    for (int y = 1; y < CELL; y += 2) {
        for (int x = 1; x < CELL; x += 2) {
            vec4 heights = heights_of(panes_at(vec2(cell * CELL + ivec2(x, y))));
            bounds = vec2(max(bounds.x, heights.x), min(bounds.y, smallest(heights + 1.0 - sign(heights))));
        }
    }
    return vec4(bounds, 0.0, 0.0);
}
