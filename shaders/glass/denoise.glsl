// Gathers the rays of tint.glsl, as shadow/denoise.glsl does a technique's samples.

#include "frame/gbuffer.glsl"

uniform sampler2D noisy_absorbed;  // its alpha has a bit for each axis along which to gather

const float MAX_BEND = 0.002;

vec4 kernel(ivec2 pixel) {
    vec4 centre = fetch(noisy_absorbed, pixel), sum = vec4(centre.rgb, 1.0);
    ivec2 axes = ivec2(int(centre.a) & 1, int(centre.a) >> 1);
    float nearness = nearness_of(fetch(gbuffer_depth, pixel).r);
    for (int pair = centre.a > 0.0 ? 0 : 4; pair < 4; pair++) {
        ivec2 away = pair < 3 ? ivec2(pair - 1, 1) : ivec2(1, 0), a = pixel + away, b = pixel - away;
        float bend = nearness_of(fetch(gbuffer_depth, a).r) + nearness_of(fetch(gbuffer_depth, b).r) - 2.0 * nearness;
        bool counts = all(lessThanEqual(abs(away), axes)) && abs(bend) < MAX_BEND * nearness;
        if (counts) sum += vec4(fetch(noisy_absorbed, a).rgb + fetch(noisy_absorbed, b).rgb, 2.0);
    }
    return sum / sum.a;
}
