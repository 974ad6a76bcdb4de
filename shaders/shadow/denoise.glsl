// Gathers interleaved samples along one AXIS. It fits a parabola to the pixels on one plane, by weighted
// least squares, and takes its value at the centre. So it removes noise, and leaves a penumbra as it is.

#include "shadow/interleaving.glsl"

uniform sampler2D noisy;  // so many CHANNELS, and then inverse depth, which is linear on a plane

const float MAX_BEND = 0.002;  // of the inverse depth
const vec2 STIFFNESS = vec2(0.001, 0.0002);  // holds the slope and the bend at 0 where few pixels count

vec4 kernel(ivec2 pixel) {
    vec2 uv = clamped_uv(pixel), stride = target_texel * vec2(1 - AXIS, AXIS);
    vec4 own = textureLod(noisy, uv, 0.0);
    float nearness = own[CHANNELS], radius = shared_radius_in(nearness, AXIS), reach = SHARED_PART * radius;
    if (radius == 0.0) return own;
    float unit = 1.0 / radius, fading = 1.0 / (reach + 1.0), slope = 0.0, i = 1.0, total = 1.0;
    vec2 is_open = vec2(1.0);  // forward and backward
    vec4 moments = vec4(0.0);  // of the weights, from the first to the fourth
    mat3x4 sums = mat3x4(0.0);  // of the weighted differences, times 1, x and x squared
    do {
        vec4 a = textureLod(noisy, uv + i * stride, 0.0), b = textureLod(noisy, uv - i * stride, 0.0);
        vec2 steps = vec2(a[CHANNELS] - nearness, nearness - b[CHANNELS]);
        if (i == 1.0) slope = abs(steps.x) < abs(steps.y) ? steps.x : steps.y;
        // A side ends at another surface, and at a pixel whose own penumbra is too sharp to reach here.
        is_open *= step(abs(steps - i * slope), vec2(MAX_BEND * nearness));
        is_open *= step(i, vec2(shared_radius_in(a[CHANNELS], AXIS), shared_radius_in(b[CHANNELS], AXIS)));
        float x = i * unit, falloff = 1.0 - i * i * fading * fading;
        vec2 weights = is_open * falloff * falloff;
        float even = weights.x + weights.y, odd = weights.x - weights.y;
        total += even;
        moments += x * vec4(odd, x * even, x * x * odd, x * x * x * even);
        a = weights.x * (a - own), b = weights.y * (b - own);
        sums += mat3x4(a + b, x * (a - b), x * x * (a + b));
    } while (++i <= reach + 0.5 && is_open.x + is_open.y > 0.0);

    // The first row of the inverse of the normal equations.
    vec3 row = cross(vec3(moments.x, moments.y + STIFFNESS.x, moments.z), vec3(moments.yz, moments.w + STIFFNESS.y));
    vec4 result = clamp(own + sums * row / dot(row, vec3(total, moments.xy)), 0.0, 1.0);
    result[CHANNELS] = nearness;
    return result;
}
