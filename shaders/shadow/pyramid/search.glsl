// Narrows the search for blockers by descending the min–max pyramid.

#include "shadow/receiver.glsl"

uniform sampler2D pyramid;

const float PYRAMID_CELL = 8.0;

float cells_across(float side) {
    return round(PYRAMID_CELL * pyramid_side / side);
}

// The side of the finest cells of which four hold all that is within `radius` of any point.
float cell_side(float radius) {
    float side = exp2(ceil(log2(max(2.0 * radius, PYRAMID_CELL))));
    return round(min(side, 0.5 * PYRAMID_CELL * pyramid_side));
}

// The corner between those four cells, counted in cells.
vec2 corner_near(vec2 position, float side) {
    return clamp(round(position / side), 1.0, cells_across(side) - 1.0);
}

// Their greatest heights if `row` is 0, and their least if it is pyramid_side.
vec4 cells_round(vec2 position, float side, float row) {
    vec2 corner = corner_near(position, side) + vec2(cells_across(side), row);
    float size = 2.0 * pyramid_side;
    return gather(pyramid, corner + vec2(0.0, atlas_row * size), vec2(1.0, atlas_share) / size);
}

// A bound on the penumbra's radius for all points within `extent` of `position` and above
// `height`. The highest edge within one bound gives the next, until it stops shrinking.
float bounded_radius(vec2 position, float extent, float height, float radius) {
    float side, next = cell_side(extent + radius);
    do {
        side = next;
        float highest = largest(cells_round(position, side, 0.0));
        radius = highest > 0.0 ? clamp(penumbra_scale * (highest - height), 0.0, radius) : -1.0;
        next = cell_side(extent + radius);
    } while (next < side && radius > 0.0);
    return radius;  // negative if there is no edge at all
}

// A surface far under the cone's side closes nothing: light comes in between it and the blocker above.
const float CLOSING_RISE = 0.25;  // of the side's rise there

// Whether every texel within the cone is a blocker, for all points within `extent` of the receiver. It
// reads cells no wider than that, four at a time, until it finds one that the light could pass through.
bool in_umbra(Receiver r, float cone_radius, float extent) {
    float radius = cone_radius + extent;
    float side = cell_side(0.25 * radius), least = r.height + r.bias + length(r.slope) * radius;
    // Only within the map: far outside it, a step would be lost in rounding, and the loop never end.
    vec2 first = side * (floor(max(r.position - radius, 0.0) / side) + 1.0);
    vec2 last = min(r.position + radius, map_size) + side, corner = first;
    bool is_covered = true;
    do {
        vec2 away = side * corner_near(corner, side) - r.position;
        vec4 x = max(abs(away.x + side * QUAD_X) - 0.5 * side, 0.0);
        vec4 y = max(abs(away.y + side * QUAD_Y) - 0.5 * side, 0.0);
        vec4 gaps = sqrt(x * x + y * y), outside = gaps - radius;
        vec4 closing = r.height + min(gaps + extent, cone_radius) * (penumbra_scale > 0.0 ? CLOSING_RISE / penumbra_scale : 0.0);
        vec4 overhead = cells_round(corner, side, pyramid_side) - max(closing, least);
        // Without the &&, llvmpipe overwrites the answer of a pixel that has left the loop.
        is_covered = is_covered && smallest(max(overhead, outside)) > 0.0;
        corner.x += 2.0 * side;
        if (corner.x > last.x) corner = vec2(first.x, corner.y + 2.0 * side);
    } while (is_covered && corner.y <= last.y);
    return is_covered;
}

// The radius to search, in texels. It is 0 in full light and in umbra, where the hard test serves.
float search_radius(Receiver r) {
    float radius = bounded_radius(r.position, 0.0, r.height, widest_penumbra(r));
    return r.in_map && !in_umbra(r, radius, 0.0) ? max(radius, 0.0) : 0.0;
}
