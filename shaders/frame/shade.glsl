// Light and fog, in linear space; then the tone curve and sRGB.

#include "frame/bodies.glsl"
#include "frame/other_lights.glsl"
#include "uniforms/history.glsl"

uniform sampler2D glass_front;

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

// The alpha is for the pass that smooths the edges.
vec4 with_alpha(vec3 color, ivec2 pixel) {
    return vec4(color, accumulates ? shadow_speed(pixel) : dot(color, vec3(0.3, 0.55, 0.15)));
}

vec4 kernel(ivec2 pixel) {
    float depth = fetch(gbuffer_depth, pixel).r;
    vec3 offset = pixel_ray(pixel) * depth, ray = normalize(pixel_ray(pixel));
    if (depth == 0.0 && backdrop.a > 0.0) return with_alpha(backdrop.rgb, pixel);

    vec3 horizon = haze(ray);
    vec4 soft = soft_light_at(pixel, depth);
    Surface surface = surface_of(pixel);
    surface.unoccluded *= soft.a;
    vec3 radiance = fogged(indirect_light(surface, ray), horizon, length(offset)), through = vec3(1.0);
    if (depth == 0.0) radiance = sky(ray, horizon);
    float front = 0.0;
#if GLASS  // the fog before each pane is in glass/light.frag's sum
    through = passed_by(fetch(glass_stack, pixel).rgb);
    front = fetch(glass_front, pixel).r * length(pixel_ray(pixel));
    radiance = mix(horizon, radiance, through);
#endif
    radiance = max(radiance + all_lights(surface, pixel, depth, horizon, soft.rgb), 0.0);
    vec4 body = nearest_body(ray, depth > 0.0 ? length(offset) : 1e30, horizon);
    if (body.w > 0.0) radiance = mix(radiance, body.rgb, body.w > front ? through : vec3(1.0));
    radiance *= exposure;
    return with_alpha(to_srgb(tone_map ? roll_off(radiance) : min(radiance, 1.0)) + dither(pixel), pixel);
}
