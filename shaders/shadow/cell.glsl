// What one cell of CELL^2 texels of the map holds.

#include "shadow/map.glsl"

struct Cell {
    float lowest, highest;
    bool has_edge;  // false if it is one plane
};

Cell read_cell(ivec2 cell) {
    // Quads from one texel before the cell to one after it, so that no edge hides on a border.
    const int QUADS = CELL / 2 + 1;
    const float SPAN = float(CELL + 1);
    // At the map's border they shift inward, or a slope would seem to end there.
    vec2 first = clamp(vec2(cell * CELL), 1.0, map_size - SPAN);
    float origin = height_at(first - 0.5);
    vec2 far_corners = vec2(height_at(first + vec2(float(CELL) + 0.5, -0.5)),
                            height_at(first + vec2(-0.5, float(CELL) + 0.5)));
    vec2 slope = (far_corners - origin) / SPAN;
    vec4 first_plane = origin + slope.x * (QUAD_X + 0.5) + slope.y * (QUAD_Y + 0.5);

    vec4 highest = vec4(0.0), lowest = vec4(1.0), off_plane = vec4(0.0);
    for (int y = 0; y < QUADS; y++) {
        for (int x = 0; x < QUADS; x++) {
            vec2 corner = 2.0 * vec2(x, y);
            vec4 heights = heights_round(first + corner);
            highest = max(highest, heights);
            lowest = min(lowest, heights);
            off_plane = max(off_plane, abs(heights - first_plane - dot(slope, corner)));
        }
    }
    // A bend of b between three texels leaves one of them at least b / 4 off any plane.
    float height = min(largest(highest), highest_possible(first, 1.5 * SPAN));
    return Cell(smallest(lowest), height, largest(off_plane) > 0.25 * edge_height(height));
}
