// The box round every receiver of one tile of the G-buffer: left, bottom, −right and −top.

#include "gpu/quad.glsl"
#include "shadow/cascades/plane.glsl"

uniform sampler2D glass_front;

vec4 box_round(LightPlane plane, sampler2D surfaces, vec2 corner) {
    vec4 box = vec4(1e30), depths = gather(surfaces, corner, gbuffer_texel);
    for (int i = 0; i < 4; i++) {
        OnPlane p = on_plane(plane, corner + vec2(QUAD_X[i], QUAD_Y[i]), depths[i]);
        if (p.is_receiver) box = min(box, vec4(p.position, -p.position));
    }
    return box;
}

vec4 kernel(ivec2 tile) {
    vec2 first = vec2(TILE * tile + 1), last = vec2(max(gbuffer_size - 1, 1));
    vec4 box = vec4(1e30);
    LightPlane plane = planes[view_index];
    for (int y = 0; y < TILE; y += 2) {
        for (int x = 0; x < TILE; x += 2) {
            vec2 corner = min(first + vec2(x, y), last);
            box = min(box, box_round(plane, gbuffer_depth, corner));
#if GLASS
            box = min(box, box_round(plane, glass_front, corner));
#endif
        }
    }
    return box;
}
