// One seed for each cell of CELL^2 texels that is not flat: its centre and its greatest height.
// Every cell of the map has its least height in the place of `behind`, which the pyramid reads.
// The two LOWER layers are seeded side by side in one target, and `behind` tells them apart.

#include "techniques/seed.glsl"
#include "techniques/sweep/cut.glsl"

const int STRIDE = LOWER == 1 ? int(LAYER_TEXEL) : 1;  // from one height to the next, in texels

float top_at(vec2 position, float layer) {
#if LOWER
    return dot(lower_tops(position), vec2(1.0 - layer, layer));
#else
    return height_at(position);
#endif
}

vec4 tops_round(vec2 corner, float layer) {
#if LOWER
    vec4 tops;
    for (int i = 0; i < 4; i++) tops[i] = top_at(corner + LAYER_TEXEL * vec2(QUAD_X[i], QUAD_Y[i]), layer);
    return tops;
#else
    return heights_round(corner);
#endif
}

vec4 kernel(ivec2 texel) {
    // Quads from one height before the cell to one after it, so that no edge hides on a border.
    const float STEP = float(STRIDE), SPAN = float(CELL + STRIDE);
    int quads = CELL / STRIDE / 2 + 1, layer = LOWER * int(texel.x >= target_size.y);
    vec2 centre = (vec2(texel.x - layer * target_size.y, texel.y) + 0.5) * float(CELL);
    // At the map's border they shift inward, or a slope would seem to end there.
    vec2 first = clamp(centre - 0.5 * float(CELL), STEP, map_size - SPAN), start = first - 0.5 * STEP;
    float origin = top_at(start, float(layer));
    vec2 slope = (vec2(top_at(start + vec2(SPAN, 0.0), float(layer)),
                       top_at(start + vec2(0.0, SPAN), float(layer))) - origin) / SPAN;
    vec4 first_plane = origin + STEP * (slope.x * (QUAD_X + 0.5) + slope.y * (QUAD_Y + 0.5));

    vec4 highest = vec4(0.0), lowest = vec4(1.0), off_plane = vec4(0.0);
#if LOWER
    int rows = cut_heights(centre).x > 0.0 ? quads : 0;
#else
    int rows = quads;
#endif
    for (int y = 0; y < rows; y++) {
        for (int x = 0; x < quads; x++) {
            vec2 corner = 2.0 * STEP * vec2(x, y);
            vec4 heights = tops_round(first + corner, float(layer));
            highest = max(highest, heights);
            lowest = min(lowest, heights);
            off_plane = max(off_plane, abs(heights - first_plane - dot(slope, corner)));
        }
    }
    // A bend of b between three texels leaves one of them at least b / 4 off any plane. To count a
    // flat cell would make a slanting floor seem to tower over itself.
    float height = min(largest(highest), highest_possible(first, 1.5 * SPAN));
    bool has_edge = largest(off_plane) > 0.25 * edge_height(height);
    return pack_seed(Seed(centre, LOWER == 1 ? float(layer) : smallest(lowest), has_edge ? height : 0.0));
}
