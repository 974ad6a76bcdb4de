// Light and fog, in linear space; then the tone curve and sRGB.

#include "frame/surface.glsl"

uniform sampler2D soft_light;
uniform vec4 backdrop;  // an sRGB colour that replaces the sky if its alpha is 1
uniform float exposure;
uniform bool tone_map;

const float SUNS_PART = 0.75;  // of the fog's light; the rest is the sky's, which casts no shafts
const float SCATTERED = 0.25;  // of a lamp's light, by a fog that hides everything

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

// Occlusion and shafts, from the four nearest texels at half the resolution that lie at this depth.
vec2 soft_light_at(ivec2 pixel, float depth) {
#if AMBIENT_OCCLUSION || LIGHT_SHAFTS
    vec2 first = floor(0.5 * vec2(pixel)), toward = 0.5 * vec2(pixel) - first;
    vec2 texel = 1.0 / ceil(0.5 * vec2(target_size));
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(i & 1, i >> 1), near = 1.05 - abs(corner - toward);
        vec3 there = textureLod(soft_light, (first + corner + 0.5) * texel, 0.0).xyz;
        float unlike = abs(there.z - nearness_of(depth)) / max(there.z, nearness_of(depth));
        sum += near.x * near.y / (unlike * unlike + 1e-4) * vec3(there.xy, 1.0);
    }
    return sum.xy / sum.z;
#else
    return vec2(1.0, 0.0);
#endif
}

vec4 with_luma(vec3 color) {
    return vec4(color, dot(color, vec3(0.3, 0.55, 0.15)));
}

vec4 kernel(ivec2 pixel) {
    float depth = fetch(gbuffer_depth, pixel).r;
    vec3 offset = pixel_ray(pixel) * depth, ray = normalize(pixel_ray(pixel));
    if (depth == 0.0 && backdrop.a > 0.0) return with_luma(backdrop.rgb);

    vec3 horizon = haze(ray);
    vec2 soft = soft_light_at(pixel, depth);
    vec3 radiance = fogged(leaving_surface(pixel, offset, soft.x), horizon, length(offset));
    if (depth == 0.0) radiance = sky(ray, horizon);
#if LIGHT_SHAFTS
    radiance += soft.y * (light_place.w == 0.0 ? SUNS_PART * horizon : SCATTERED * light_color);
    radiance = max(radiance, 0.0);
#endif
    radiance *= exposure;
    return with_luma(to_srgb(tone_map ? roll_off(radiance) : min(radiance, 1.0)) + dither(pixel));
}
