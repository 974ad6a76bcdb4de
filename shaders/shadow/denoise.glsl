// Gathers the samples that were interleaved among a 3x3 block of pixels, or one row or column of it.

#include "shadow/interleaving.glsl"

uniform sampler2D noisy;  // so many CHANNELS, and then inverse depth, which is linear on a plane

const float MAX_BEND = 0.002;  // of the inverse depth, across three pixels of one surface

vec4 kernel(ivec2 pixel) {
    vec4 sum = fetch(noisy, pixel);
    float nearness = sum[CHANNELS], count = 1.0;
    vec2 axes = shared_axes_in(nearness);
    // Opposite neighbours count together or not at all, so that a gradient is never shifted.
    int pairs = axes.x + axes.y > 0.0 ? 4 : 0;
    for (int pair = 0; pair < pairs; pair++) {
        ivec2 away = pair < 3 ? ivec2(pair - 1, 1) : ivec2(1, 0);
        vec4 both = fetch(noisy, pixel + away) + fetch(noisy, pixel - away);
        bool is_shared = all(lessThanEqual(abs(vec2(away)), axes));
        float counts = float(is_shared && abs(both[CHANNELS] - 2.0 * nearness) < MAX_BEND * nearness);
        sum += counts * both;
        count += 2.0 * counts;
    }
    return sum / count;
}
