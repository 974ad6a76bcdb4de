// For the inspector under half floats: the five members of `Depths` in lab/inspection.py.

#include "shadow/receiver.glsl"

uniform ivec2 inspected;

vec4 kernel(ivec2 texel) {
    Receiver r = receiver_at(inspected);
    vec2 centre = floor(r.position) + 0.5;
    float height = r.height + dot(r.slope, centre - r.position), own = linear_depth(height);
    float nearest = linear_depth(height_of_depth(textureLod(light_depth, atlas_uv(centre), 0.0).r));
    float half_step = own - linear_depth(height + height_error(height));
    float bias = own - linear_depth(blocking_height(r, centre));
    return vec4(float[](own, nearest, linear_depth(height_at(centre)), half_step, bias)[texel.x]);
}
