// Narrows the search for blockers by descending the min–max pyramid.

#include "shadow/receiver.glsl"

uniform sampler2D pyramid;

const float PYRAMID_CELL = 8.0;

// The side of the finest cells of which four hold all that is within `radius` of any point.
float cell_side(float radius) {
    float side = exp2(ceil(log2(max(2.0 * radius, PYRAMID_CELL))));
    return round(min(side, 0.5 * PYRAMID_CELL * float(PYRAMID_SIDE)));
}

// Those four cells. `row` is 0 for their greatest heights, and PYRAMID_SIDE for their least.
vec4 cells_round(vec2 position, float side, float row) {
    float cells = round(PYRAMID_CELL * float(PYRAMID_SIDE) / side);
    vec2 corner = clamp(round(position / side), 1.0, cells - 1.0) + vec2(cells, row);
    return gather(pyramid, corner, vec2(0.5 / float(PYRAMID_SIDE)));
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

// Whether every texel within the radius is a blocker.
bool in_umbra(Receiver r, float radius) {
    float lowest = smallest(cells_round(r.position, cell_side(radius), float(PYRAMID_SIDE)));
    return lowest > r.height + r.bias + length(r.slope) * radius;
}

// The radius to search, in texels. It is 0 in full light and in umbra, where the hard test serves.
float search_radius(Receiver r) {
    float radius = bounded_radius(r.position, 0.0, r.height, widest_penumbra(r));
    return r.in_map && !in_umbra(r, radius) ? max(radius, 0.0) : 0.0;
}
