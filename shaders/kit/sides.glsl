// Writes what kit/side.glsl reads, for the kit's test vectors.

#include "shadow/side.glsl"

vec4 kernel(ivec2 pixel) {
    bool is_leaf;
    vec3 normal = receiving_side(pixel, pixel_ray(pixel) * fetch(gbuffer_depth, pixel).r, is_leaf);
    return vec4(normal, float(is_leaf));
}
