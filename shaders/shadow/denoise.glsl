// Gathers the samples that were interleaved among a 3x3 block of pixels, or one row or column of it.

#include "shadow/interleaving.glsl"

uniform sampler2D noisy_visibility;  // visibility, and inverse depth, which is linear on a plane

const float MAX_BEND = 0.002;  // of the inverse depth, across three pixels of one surface

vec4 kernel(ivec2 pixel) {
    vec2 centre = fetch(noisy_visibility, pixel).xy, axes = shared_axes_in(centre.y);
    float sum = centre.x, count = 1.0;
    // Opposite neighbours count together or not at all, so that a gradient is never shifted.
    int pairs = axes.x + axes.y > 0.0 ? 4 : 0;
    for (int pair = 0; pair < pairs; pair++) {
        ivec2 away = pair < 3 ? ivec2(pair - 1, 1) : ivec2(1, 0);
        vec2 a = fetch(noisy_visibility, pixel + away).xy;
        vec2 b = fetch(noisy_visibility, pixel - away).xy;
        bool is_shared = all(lessThanEqual(abs(vec2(away)), axes));
        float counts = float(is_shared && abs(a.y + b.y - 2.0 * centre.y) < MAX_BEND * centre.y);
        sum += counts * (a.x + b.x);
        count += 2.0 * counts;
    }
    return vec4(sum / count);
}
