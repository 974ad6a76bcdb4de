// Adds one hard shadow, cast from one point of the light, to the running sum.

#include "techniques/receiver.glsl"

uniform sampler2D sum;
uniform bool is_first;

vec4 kernel(ivec2 pixel) {
    Receiver r = receiver_at(pixel);
    float lit = r.in_map ? mix(passes(r, r.position), 1.0, fade(r)) : 1.0;
    if (r.depth > 0.0 && !r.faces_light) lit = 0.0;
    return vec4(is_first ? lit : lit + fetch(sum, pixel).r);
}
