// For the pixel inspector: where the 3x3 pixels round one lie in the map, and this view's part in each.

#include "shadow/cascades/blend.glsl"
#include "shadow/receiver.glsl"

uniform ivec2 inspected;

vec4 kernel(ivec2 texel) {
    ivec2 pixel = inspected + texel - 1;
    Receiver r = receiver_at(pixel);
    return vec4(r.position, r.height, r.in_map ? view_weight(level_at(pixel), pixel) : 0.0);
}
