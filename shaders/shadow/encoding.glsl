// How the light's targets store positions and depths. light_space.py defines map space.

#include "shadow/depth.glsl"
#include "uniforms/map.glsl"

// A half holds whole numbers exactly up to 2048, but texel centres (n + 0.5) only below 1024.
// So a position is stored as a whole number of texels from the middle of the map.
vec2 encode_position(vec2 texel_centre) {
    return floor(texel_centre) - floor(0.5 * map_size);
}

vec2 decode_position(vec2 stored) {
    return stored + floor(0.5 * map_size) + 0.5;
}

// Linear depth runs from 0 at the near plane to 1 at the far one, in step with metres.
float linear_depth(float height) {
    return (1.0 - height) / (1.0 + height * (far_over_near - 1.0));
}

float height_of(float linear) {
    return (1.0 - linear) / (1.0 + linear * (far_over_near - 1.0));
}
