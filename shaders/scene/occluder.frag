// The light's pass: position in the map (RG), coverage (B) and linear depth (A).
// As alpha is taken, leaves cannot be blended, and are clipped.

#include "scene/material.glsl"
#include "shadow/encoding.glsl"

out vec4 occluder;

void main() {
    clip_leaves();
    occluder = vec4(encode_position(own_position()), 1.0, linear_depth(height_of_depth(gl_FragCoord.z)));
}
