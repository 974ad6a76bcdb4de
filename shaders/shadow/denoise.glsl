// Gathers interleaved samples along one AXIS. It fits a parabola to the pixels on one plane, by weighted
// least squares, and takes its value at the centre. So it removes noise, and leaves a penumbra as it is.

#include "shadow/interleaving.glsl"

uniform sampler2D noisy;  // so many CHANNELS, and then inverse depth, which is linear on a plane

const float WINDOW = 0.55;     // of the radius: there the weights have fallen to 0
const float MAX_BEND = 0.002;  // of the inverse depth
const vec2 STIFFNESS = vec2(0.001, 0.0002);  // holds the slope and the bend at 0 where few pixels count
const float PASSED_NOISE = 0.3;  // of what white noise would leave in the fit; the lattices cancel the rest

float radius_of(vec4 texel) {
    return radii_in(floatBitsToInt(texel[CHANNELS]))[AXIS];
}

vec4 kernel(ivec2 pixel) {
    vec2 uv = clamped_uv(pixel), stride = target_texel * vec2(1 - AXIS, AXIS);
    vec4 own = textureLod(noisy, uv, 0.0);
    float nearness = own[CHANNELS], radius = radius_of(own), reach = WINDOW * (radius + 1.0);
    if (radius < LEAST_FILTERED) return own;
    float unit = 1.0 / radius, fading = 1.0 / reach, slope = 0.0, i = 1.0, total = 1.0;
    vec2 is_open = vec2(1.0);  // forward and backward
    vec2 room = vec2(target_size[AXIS] - 1 - pixel[AXIS], pixel[AXIS]);  // to the picture's border
    vec4 moments = vec4(0.0);  // of the weights, from the first to the fourth
    mat3x4 sums = mat3x4(0.0);  // of the weighted differences, times 1, x and x squared
    vec4 squares = vec4(0.0);  // and times themselves
    do {
        vec4 a = textureLod(noisy, uv + i * stride, 0.0), b = textureLod(noisy, uv - i * stride, 0.0);
        vec2 steps = vec2(a[CHANNELS] - nearness, nearness - b[CHANNELS]) + 1e30 * step(room, vec2(i - 1.0));
        if (i == 1.0) slope = abs(steps.x) < abs(steps.y) ? steps.x : steps.y;
        // A side ends at another surface, and at a pixel whose own penumbra is too sharp to reach here.
        is_open *= step(abs(steps - i * slope), vec2(MAX_BEND * nearness));
        is_open *= step(i, vec2(radius_of(a), radius_of(b)));
        float x = i * unit, falloff = 1.0 - i * i * fading * fading;
        vec2 weights = is_open * falloff * falloff;
        float even = weights.x + weights.y, odd = weights.x - weights.y;
        total += even;
        moments += x * vec4(odd, x * even, x * x * odd, x * x * x * even);
        a -= own, b -= own;
        squares += weights.x * a * a + weights.y * b * b;
        a *= weights.x, b *= weights.y;
        sums += mat3x4(a + b, x * (a - b), x * x * (a + b));
    } while (++i < reach && is_open.x + is_open.y > 0.0);

    vec2 stiffened = moments.yw + STIFFNESS;
    mat3 solver = inverse(mat3(total, moments.xy, moments.x, stiffened.x, moments.z, moments.yz, stiffened.y));
    mat3x4 fit = sums * solver;  // the value, the slope and the curvature
    // A Wiener filter on what the parabola adds to a straight line. Under thin casters that is mostly noise.
    float leverage = solver[2][0] / solver[2][2];
    vec4 bend = leverage * fit[2];
    vec4 residual = squares - fit[0] * sums[0] - fit[1] * sums[1] - fit[2] * sums[2];
    vec4 noise = max(PASSED_NOISE * leverage * solver[2][0] * residual / total, 1e-12);
    vec4 result = clamp(own + fit[0] - bend * noise / (noise + bend * bend), 0.0, 1.0);
    result[CHANNELS] = nearness;
    return result;
}
