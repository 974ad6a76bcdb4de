// Where the G-buffer's pixels lie on the light's plane. light_space.py defines that plane.

#include "frame/gbuffer.glsl"
#include "frame/light.glsl"
#include "shadow/rect_reach.glsl"
#include "uniforms/plane.glsl"

uniform ivec2 gbuffer_size;

struct OnPlane {
    vec2 position;
    float pixel;  // the pixel's width there, but for a constant factor
    float depth;  // along the light's axis
    bool is_receiver;
};

OnPlane on_plane(LightPlane plane, vec2 pixel_centre, float depth) {
    vec3 offset = ray_from_pixel * vec3(pixel_centre, 1.0) * depth;
    vec4 point = plane.from_offset * vec4(offset, 1.0);
    vec2 position = point.xy / point.w;
#if SHAPED
    if (rect_gain > 0.0) position = within_rect_reach(position);
#endif
    vec2 inside = clamp(position, plane.bounds.xy, plane.bounds.zw);
    bool reached = point.w > 0.0 && position == inside && needs_shadow(offset);
    bool unfaded = dot(offset, offset) < fade_distance * fade_distance;
    return OnPlane(position, length(offset) / point.w, point.w, depth > 0.0 && reached && unfaded);
}
