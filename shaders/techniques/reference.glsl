// One hard shadow, cast from one point of the light.

#include "shadow/cascades/blend.glsl"
#include "shadow/receiver.glsl"

vec4 kernel(ivec2 pixel) {
    Receiver r = receiver_at(pixel);
    float lit = r.in_map ? mix(is_lit(r, r.position), 1.0, fade(r)) : 1.0;
    if (r.depth > 0.0 && !r.faces_light) lit = 0.0;
    return view_result(level_at(pixel), pixel, lit, 0.0);
}
