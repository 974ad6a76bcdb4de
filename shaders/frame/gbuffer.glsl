// The G-buffer. Positions are offsets from the eye, which keeps them small anywhere.

#include "frame/packing.glsl"
#include "uniforms/frame.glsl"

uniform sampler2D gbuffer_albedo, gbuffer_normal, gbuffer_geometric_normal, gbuffer_depth;

// One pixel of the G-buffer, from a pass of any size.
vec4 gbuffer_at(sampler2D target, ivec2 pixel) {
    return textureLod(target, (vec2(pixel) + 0.5) * gbuffer_texel, 0.0);
}

// 1 on a leaf or a card, which takes the light from either side.
float leafiness(vec4 albedo) {
    return step(0.5, albedo.a);
}

// 1 on a leaf alone, which lets light through.
float leaf_of(vec4 albedo) {
    return step(0.5 * (CARD_ALPHA + LEAF_ALPHA), albedo.a);
}

// Through the pixel's centre, to one metre along the camera's axis.
vec3 pixel_ray(ivec2 pixel) {
    return ray_from_pixel * vec3(vec2(pixel) + 0.5, 1.0);
}

const float MOST_HALF = 6e4;  // near the most that a half float holds

// Inverse depth, which is linear across a plane on screen. The background is very far, not 0.
float nearness_of(float depth) {
    return clamp(depth > 0.0 ? 1.0 / depth : 0.0, 1e-4, MOST_HALF);  // so that a half float holds it
}
