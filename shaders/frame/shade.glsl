// Light and fog, in linear space; then the tone curve and sRGB.

#include "frame/gbuffer.glsl"
#include "frame/sky.glsl"

uniform sampler2D visibility;
uniform vec4 backdrop;  // an sRGB colour that replaces the sky if its alpha is 1
uniform float exposure;
uniform bool tone_map;

const vec3 THROUGH_LEAF = vec3(0.85, 0.85, 0.35);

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

vec3 reflected(ivec2 pixel, vec3 offset) {
    vec4 surface = fetch(gbuffer_albedo, pixel);
    vec3 normal = unpack_normal(fetch(gbuffer_normal, pixel).xy);
    vec3 to_light = toward_light(offset);
    float facing = dot(normal, normalize(to_light));
    // Easing in hides the facets where a smooth mesh turns away into its own shadow.
    float front = max(facing, 0.0) * smoothstep(0.0, 0.2, facing);
    vec3 direct = front + surface.a * THROUGH_LEAF * (0.15 + max(-facing, 0.0));
    direct *= incoming_light(to_light) * fetch(visibility, pixel).r;
    // A leaf takes sky light on both of its sides.
    vec3 indirect = ambient(mix(normal, vec3(0.0, 0.8, 0.0), 0.7 * surface.a));
    return surface.rgb * surface.rgb * (direct + indirect);
}

vec4 kernel(ivec2 pixel) {
    float depth = fetch(gbuffer_depth, pixel).r;
    vec3 offset = pixel_ray(pixel) * depth, ray = normalize(pixel_ray(pixel));
    if (depth == 0.0 && backdrop.a > 0.0) return backdrop;

    vec3 horizon = haze(ray);
    vec3 radiance = depth > 0.0 ? fogged(reflected(pixel, offset), horizon, length(offset))
                                : sky(ray, horizon);
    radiance *= exposure;
    return vec4(to_srgb(tone_map ? roll_off(radiance) : min(radiance, 1.0)) + dither(pixel), 1.0);
}
