// Shafts of light: marches the eye's ray through the fog, and tests each step in the widest map.

#include "frame/fog.glsl"
#include "frame/light.glsl"
#include "frame/packing.glsl"
#include "glass/maps.glsl"
#include "uniforms/view.glsl"

const int SHAFT_STEPS = GLASS == 1 ? 32 : 16;

vec4 before_the_eye = vec4(1.0);  // what the glass on the eye's ray passes, and its distance

// How much of the fog's light reaches the eye from this far.
vec3 seen_from(float t) {
    return exp(-fog_density * t) * (GLASS == 1 && t > before_the_eye.w ? before_the_eye.rgb : vec3(1.0));
}

#if BULBS
uniform sampler2D air, tinted_air;  // see frame/air.glsl

// A bulb's glow. Steps at equal angles, as the bulb sees them, each get an equal part of its light.
vec3 glow(vec3 ray, float distance_metres, float jitter) {
    float closest = dot(light_place.xyz, ray);
    vec3 aside = toward_light(ray * closest), sum = vec3(0.0);
    float miss = sqrt(dot(aside, aside) + glow_radius * glow_radius + 1e-12);
    float first = atan(max(-closest, -light_range) / miss);
    float last = atan(min(distance_metres - closest, light_range) / miss);
    for (int i = 0; i < SHAFT_STEPS; i++) {
        float t = closest + miss * tan(mix(first, last, (float(i) + jitter) / float(SHAFT_STEPS)));
        vec3 to_light = toward_light(ray * t);
        float nearness = has_maps ? textureLod(air, pack_normal(-to_light), 0.0).r : 0.0;
        vec3 lit = vec3(length(to_light) * nearness < 1.0);
#if GLASS
        vec4 pane = textureLod(tinted_air, pack_normal(-to_light), 0.0);
        if (has_maps && length(to_light) * pane.a > 1.0) lit *= 1.0 - pane.rgb;
#endif
        sum += lit * seen_from(t) * range_falloff(to_light);
    }
    return fog_density * sum * max(last - first, 0.0) / (miss * float(SHAFT_STEPS));
}
#endif

// How much fog, weighted by how much of it reaches the eye, the light shines on. Plain fog is
// sunlit already, so for a sun this counts the shaded fog instead, and is negative.
vec3 shafts(vec3 ray, float distance_metres, float jitter) {
#if BULBS
    if (glow_radius > 0.0) return glow(ray, distance_metres, jitter);
#endif
    bool is_sun = light_place.w == 0.0;
    float reach = min(min(distance_metres, air_bounds.y), 4.0 / max(fog_density, 1e-9));
    if (is_sun && ray.y > 0.0) reach = min(reach, max(air_bounds.x, 0.0) / ray.y);
    // Only the stretch of the ray within the light's range.
    float closest = dot(light_place.xyz, ray), first = max(closest - light_range, 0.0);
    reach = max(min(reach, closest + light_range) - first, 0.0);
    vec4 start = map_from_offset[3], pace = map_from_offset * vec4(ray, 0.0);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < SHAFT_STEPS; i++) {
        float u = (float(i) + jitter) / float(SHAFT_STEPS), t = first + reach * u * u;  // finer nearby
        vec4 projected = start + t * pace;
        vec3 point = projected.xyz / projected.w;
        bool in_map = has_maps && projected.w > 0.0 && point.xy == clamp(point.xy, 0.0, map_size);
        float top = height_at(point.xy);
        bool shaded = in_map && t < fade_distance && top > max(point.z + texel_height(top), 0.0);
        vec3 to_light = toward_light(ray * t), lit = vec3(!shaded);
#if GLASS
        if (in_map && t < fade_distance) lit *= tint_over(point.xy, point.z);
#endif
        // The lamp's own size keeps the fog beside it from burning out.
        float spread = 1.0 / (dot(to_light, to_light) / (target_distance * target_distance) + 0.05);
        spread *= range_falloff(to_light);
#if SHAPED
        if (rect_gain > 0.0) spread *= max(-dot(normalize(to_light), light_forward), 0.0);
#endif
        sum += (is_sun ? lit - 1.0 : lit * cone_falloff(to_light) * spread) * u * seen_from(t);
    }
    return sum * 2.0 * reach * fog_density / float(SHAFT_STEPS);
}
