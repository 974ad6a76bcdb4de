// The box round every receiver of one tile of the G-buffer: left, bottom, −right and −top.

#include "gpu/quad.glsl"
#include "shadow/cascades/plane.glsl"

uniform sampler2D glass_front;

const float LIT_AIR = 1e29;  // the box is inside out, but the lamp may light the fog; see scene/cascades.py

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
    vec3 ray = ray_from_pixel * vec3(first, 1.0), lamp = light_place.xyz;
    float slack = length(lamp) * 1.5 * float(TILE) * pixel_width, depth = gbuffer_at(gbuffer_depth, TILE * tile).r;
    bool is_in_range = SEVERAL == 0 || length(cross(lamp, normalize(ray))) < light_range + slack;
    bool is_hidden = depth > 0.0 && depth * length(ray) < length(lamp) - light_range;
    vec4 box = vec4(is_in_range && !is_hidden ? LIT_AIR : 1e30);
    LightPlane plane = planes[view_index];
    int side = is_in_range ? TILE : 0;
    for (int y = 0; y < side; y += 2) {
        for (int x = 0; x < side; x += 2) {
            vec2 corner = min(first + vec2(x, y), last);
            box = min(box, box_round(plane, gbuffer_depth, corner));
#if GLASS
            box = min(box, box_round(plane, glass_front, corner));
#endif
        }
    }
    return box;
}
