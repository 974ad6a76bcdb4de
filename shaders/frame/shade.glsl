// Light and fog, in linear space. With no bloom to come, also the tone curve and sRGB.

#include "bounce/on_screen.glsl"
#include "frame/bodies.glsl"
#include "frame/other_lights.glsl"
#include "frame/tone.glsl"

uniform sampler2D glass_front;

// Plain fog shines as it would in the open. This is the light that it lacks indoors, where both the eye and
// the surface are in the dark. A sun's shafts have taken the sun's part already. Without them, the fog round
// an eye indoors is taken to be in shadow, unless it is so deep that it must meet the sky.
vec3 fog_unlit(vec3 on_surface, vec3 horizon, float distance_metres) {
    vec3 open = ambient(vec3(0.0, 1.0, 0.0)) * ambient_tint;
    float dark = 1.0 - clamp(4.0 * luminance(on_surface) / (luminance(open) + 1e-20), openness, 1.0);
    float fog = 1.0 - passed_by_fog(distance_metres), sunless = dark;
    float indoors = (1.0 - openness) * (1.0 - smoothstep(0.25, 0.75, fog));
    if (luminance(sun_color) > 0.0) sunless = LIGHT_SHAFTS == 1 ? 0.0 : max(dark, indoors);
    return fog * (sunless * horizon + (dark - sunless) * shaded_fog(horizon));
}

vec4 kernel(ivec2 pixel) {
    float depth = fetch(gbuffer_depth, pixel).r;
    vec3 offset = pixel_ray(pixel) * depth, ray = normalize(pixel_ray(pixel));
    if (depth == 0.0 && backdrop.a > 0.0) return with_alpha(backdrop.rgb, shadow_speed(pixel));

    vec4 soft = soft_light_at(pixel, depth);
    Surface surface = surface_of(pixel);
    surface.unoccluded *= soft.a;
    Ambient around = ambient_of(pixel, depth, surface);
    vec3 indirect = indirect_light(surface, around, ray), horizon = haze(ray);  // in this order, for fewer registers
    vec3 radiance = fogged(indirect, horizon, length(offset)), through = vec3(1.0);
    if (depth == 0.0) radiance = sky(ray, horizon);
    float front = 0.0;
#if GLASS  // the fog before each pane is in glass/light.frag's sum
    through = passed_by(fetch(glass_stack, pixel).rgb);
    front = fetch(glass_front, pixel).r * length(pixel_ray(pixel));
    radiance = mix(horizon, radiance, through);
#endif
#if BOUNCE
    radiance -= fog_unlit(front > 0.0 ? vec3(0.0) : around.color, horizon, front > 0.0 ? front : length(offset));
#endif
    radiance = max(radiance + all_lights(surface, pixel, depth, horizon, soft.rgb), 0.0);
    float behind = depth > 0.0 ? length(offset) : 1e30;
    Body body = nearest_body(ray, behind, horizon);
    if (body.distance > 0.0) radiance = mix(radiance, body.radiance, body.distance > front ? through : vec3(1.0));
    radiance *= exposure;
    float speed = body.distance == 0.0 ? shadow_speed(pixel) : slides(body, ray, behind) ? SLIDING_BODY : STILL_BODY;
    if (BLOOM == 1) return vec4(min(radiance, MOST_HALF), speed);
    return with_alpha(tone_mapped(radiance, pixel), speed);
}
