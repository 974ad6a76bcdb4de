// A seed for each lower layer that is not flat in this cell, by the test of shadow/cell.glsl.
// A vec2 holds the middle layer's number, and then the lowest one's.

#include "techniques/sweep/cut.glsl"
#include "techniques/sweep/lower_seed.glsl"
#include "techniques/sweep/lower_tops.glsl"

vec4 kernel(ivec2 cell) {
    // From one texel of the layers before the cell to one after it, shifted inward at the map's border.
    const float SPAN = LOWER_CELL + LAYER_TEXEL;
    vec2 corner = vec2(cell) * LOWER_CELL;
    vec2 first = clamp(corner, LAYER_TEXEL, map_size - SPAN) - 0.5 * LAYER_TEXEL;
    vec2 origin = lower_tops(first), highest = vec2(0.0), off_plane = vec2(0.0);
    mat2 slope = mat2(lower_tops(first + vec2(SPAN, 0.0)) - origin,
                      lower_tops(first + vec2(0.0, SPAN)) - origin);
    float last_row = cut_heights(corner + 0.5 * LOWER_CELL).x > 0.0 ? SPAN : -1.0;
    for (float y = 0.0; y <= last_row; y += LAYER_TEXEL) {
        for (float x = 0.0; x <= SPAN; x += LAYER_TEXEL) {
            vec2 tops = lower_tops(first + vec2(x, y));
            highest = max(highest, tops);
            off_plane = max(off_plane, abs(tops - origin - slope * vec2(x, y) / SPAN));
        }
    }
    highest = min(highest, highest_possible(first, 1.5 * SPAN));
    highest *= step(0.25 * vec2(edge_height(highest.x), edge_height(highest.y)), off_plane);
    return vec4(pack_lower_seed(cell, highest.x), pack_lower_seed(cell, highest.y));
}
