// An even grid of receivers from edge to edge of the picture; zeros where there is none.

#include "shadow/cascades/plane.glsl"

vec4 kernel(ivec2 point) {
    ivec2 pixel = point * (gbuffer_size - 1) / (target_size - 1);
    OnPlane p = on_plane(vec2(pixel) + 0.5, gbuffer_at(gbuffer_depth, pixel).r);
    return p.is_receiver ? vec4(p.position, p.pixel, p.depth) : vec4(0.0);
}
