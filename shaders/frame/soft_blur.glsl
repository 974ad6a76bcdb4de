// Gathers the interleaved samples of soft_light.glsl, without crossing an outline.

uniform sampler2D noisy_soft_light;

vec4 kernel(ivec2 texel) {
    vec4 centre = fetch(noisy_soft_light, texel);
    vec4 sum = vec4(centre.xyz, 1.0);
    for (int pair = 0; pair < 4; pair++) {
        ivec2 away = pair < 3 ? ivec2(pair - 1, 1) : ivec2(1, 0);
        vec4 a = fetch(noisy_soft_light, texel + away), b = fetch(noisy_soft_light, texel - away);
        // A neighbour counts if it is at nearly this depth, or in line with the opposite one.
        vec2 steps = vec2(a.w, b.w) / centre.w - 1.0;
        vec2 weights = max(1.0 - 10.0 * min(abs(steps), abs(steps.x + steps.y)), 0.0);
        sum += weights.x * vec4(a.xyz, 1.0) + weights.y * vec4(b.xyz, 1.0);
    }
    return vec4(sum.xyz / sum.w, centre.w);
}
