// Ambient occlusion from the G-buffer, after McGuire and others' scalable ambient obscurance.

#include "frame/gbuffer.glsl"
#include "shadow/disc.glsl"
#include "uniforms/look.glsl"

const int OCCLUSION_TAPS = 10;
const float WIDEST_SEARCH = 0.1;  // of the picture's height
const float LEAST_SINE = 0.12;    // what rises less above the surface may be its own curve

// The fraction of the sky that the point still sees. `jitter` runs from 0 to 1.
float unoccluded(ivec2 pixel, float depth, vec2 jitter) {
    vec3 point = pixel_ray(pixel) * depth;
    vec3 normal = unpack_normal(gbuffer_at(gbuffer_geometric_normal, pixel).xy);
    float pixels = min(occlusion_radius / (depth * pixel_width), WIDEST_SEARCH / gbuffer_texel.y);
    float radius = pixels * depth * pixel_width, hidden = 0.0;
    vec2 heading = direction(2.0 * PI * jitter.x);
    for (int i = 0; i < OCCLUSION_TAPS; i++) {
        float away = 1.0 + pixels * (float(i) + jitter.y) / float(OCCLUSION_TAPS);
        ivec2 there = pixel + ivec2(round(heading * away));
        vec3 toward = pixel_ray(there) * gbuffer_at(gbuffer_depth, there).r - point;
        float squared = dot(toward, toward);
        float sine = dot(toward, normal) * inversesqrt(squared + 1e-20);
        hidden += max(sine - LEAST_SINE, 0.0) * max(1.0 - squared / (2.0 * radius * radius), 0.0);
        heading = rotated(heading, GOLDEN_TURN);
    }
    return exp(-4.0 * hidden / float(OCCLUSION_TAPS));
}
