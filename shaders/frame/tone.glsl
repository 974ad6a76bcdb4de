// From light to the picture's sRGB.

#include "uniforms/history.glsl"
#include "uniforms/look.glsl"

// As film does: a toe that deepens the darks, a straight part up to the knee, then a shoulder
// that never quite reaches white.
vec3 roll_off(vec3 radiance) {
    const float TOE = 0.09, KNEE = 0.45;
    radiance *= (1.0 + TOE) * radiance / (radiance + TOE);
    vec3 over = max(radiance - KNEE, 0.0) / (1.0 - KNEE);
    return min(radiance, KNEE) + (1.0 - KNEE) * (1.0 - exp(-over));
}

vec3 to_srgb(vec3 light) {
    return mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

// Up to half a step of 8 bits either way, which breaks the sky's bands.
float dither(ivec2 pixel) {
    return (fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403))) - 0.5) / 256.0;
}

vec3 tone_mapped(vec3 radiance, ivec2 pixel) {
    return to_srgb(tone_map ? roll_off(radiance) : min(radiance, 1.0)) + dither(pixel);
}

// The alpha is for the pass that smooths the edges: how fast the shadows change, or else the luma.
vec4 with_alpha(vec3 color, float shadow_speed) {
    return vec4(color, accumulates ? shadow_speed : dot(color, vec3(0.3, 0.55, 0.15)));
}
