// Gathers the samples that were interleaved among a 3x3 block of pixels.

uniform sampler2D noisy_visibility;  // visibility, and inverse depth, negative where interleaved

const float MAX_BEND = 0.002;  // of the inverse depth, across three pixels of one surface

vec4 kernel(ivec2 pixel) {
    vec2 centre = fetch(noisy_visibility, pixel).xy;
    float sum = centre.x, count = 1.0;
    // Opposite neighbours count together or not at all, so that a gradient is never shifted.
    int pairs = centre.y < 0.0 ? 4 : 0;
    for (int pair = 0; pair < pairs; pair++) {
        ivec2 away = pair < 3 ? ivec2(pair - 1, 1) : ivec2(1, 0);
        vec2 a = fetch(noisy_visibility, pixel + away).xy;
        vec2 b = fetch(noisy_visibility, pixel - away).xy;
        float bend = abs(a.y) + abs(b.y) + 2.0 * centre.y;
        float on_surface = float(abs(bend) < -MAX_BEND * centre.y);
        sum += on_surface * (a.x + b.x);
        count += 2.0 * on_surface;
    }
    return vec4(sum / count);
}
