// All that the host reads back of the receivers. The lower half of the rows is an even grid of them
// from edge to edge of the picture, with zeros where there is none. The upper half has the box round
// those of each block of tiles.

#include "shadow/cascades/plane.glsl"

uniform sampler2D receiver_boxes, glass_front;

vec4 box_of(ivec2 block, ivec2 grid) {
    ivec2 tiles = ivec2(view_size(receiver_boxes)), span = (tiles + grid - 1) / grid;
    vec4 box = vec4(1e30);
    for (int y = 0; y < span.y; y++) {
        for (int x = 0; x < span.x; x++) {
            ivec2 tile = min(block * span + ivec2(x, y), tiles - 1) + ivec2(0, int(atlas_row) * tiles.y);
            box = min(box, texelFetch(receiver_boxes, tile, 0));
        }
    }
    return box;
}

vec4 kernel(ivec2 point) {
    ivec2 grid = target_size / ivec2(1, 2);
    if (point.y >= grid.y) return box_of(point - ivec2(0, grid.y), grid);
    ivec2 pixel = point * (gbuffer_size - 1) / (grid - 1);
    OnPlane p = on_plane(planes[view_index], vec2(pixel) + 0.5, gbuffer_at(gbuffer_depth, pixel).r);
#if GLASS && SEVERAL  // a lamp that lights only glass needs maps to suit it
    if (!p.is_receiver) p = on_plane(planes[view_index], vec2(pixel) + 0.5, gbuffer_at(glass_front, pixel).r);
#endif
    return p.is_receiver ? vec4(p.position, p.pixel, p.depth) : vec4(0.0);
}
