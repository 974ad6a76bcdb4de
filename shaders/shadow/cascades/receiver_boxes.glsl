// The box round every receiver of one tile of the G-buffer: left, bottom, −right and −top.

#include "gpu/quad.glsl"
#include "shadow/cascades/plane.glsl"

vec4 kernel(ivec2 tile) {
    vec2 first = vec2(TILE * tile + 1), last = vec2(max(gbuffer_size - 1, 1));
    vec4 box = vec4(1e30);
    for (int y = 0; y < TILE; y += 2) {
        for (int x = 0; x < TILE; x += 2) {
            vec2 corner = min(first + vec2(x, y), last);
            vec4 depths = gather(gbuffer_depth, corner, gbuffer_texel);
            for (int i = 0; i < 4; i++) {
                OnPlane p = on_plane(corner + vec2(QUAD_X[i], QUAD_Y[i]), depths[i]);
                if (p.is_receiver) box = min(box, vec4(p.position, -p.position));
            }
        }
    }
    return box;
}
