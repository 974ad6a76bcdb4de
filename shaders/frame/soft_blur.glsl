// Gathers the interleaved samples of soft_light.glsl, without crossing an outline.

uniform sampler2D noisy_soft_light;

vec4 kernel(ivec2 texel) {
    vec4 centre = fetch(noisy_soft_light, texel);
    vec3 sum = vec3(centre.xy, 1.0);
    for (int pair = 0; pair < 4; pair++) {
        ivec2 away = pair < 3 ? ivec2(pair - 1, 1) : ivec2(1, 0);
        vec4 a = fetch(noisy_soft_light, texel + away), b = fetch(noisy_soft_light, texel - away);
        // A neighbour counts if it is at nearly this depth, or in line with the opposite one.
        vec2 steps = vec2(a.z, b.z) / centre.z - 1.0;
        vec2 weights = max(1.0 - 10.0 * min(abs(steps), abs(steps.x + steps.y)), 0.0);
        sum += weights.x * vec3(a.xy, 1.0) + weights.y * vec3(b.xy, 1.0);
    }
    return vec4(sum.xy / sum.z, centre.z, 0.0);
}
