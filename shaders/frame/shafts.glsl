// Shafts of light: marches the eye's ray through the fog, and tests each step in the widest map.

#include "frame/soft_light.glsl"

// How far along the ray it enters a spot's cone, and leaves it. Steps outside would leave a narrow one lumpy.
vec2 stretch_in_cone(vec3 ray) {
    vec3 apex = light_place.xyz;
    float squared = cone_cosines.x * cone_cosines.x;
    float along = dot(ray, light_forward), start = -dot(apex, light_forward);
    // Inside, a t^2 + 2 b t + c > 0. If a > 0, the ray runs through the cone's mirror image too.
    float a = along * along - squared, b = along * start + squared * dot(ray, apex);
    float c = start * start - squared * dot(apex, apex);
    vec2 ends = (vec2(1.0, -1.0) * sqrt(max(b * b - a * c, 0.0)) - b) / (a + (a > 0.0 ? 1e-9 : -1e-9));
    return a <= 0.0 ? ends : along > 0.0 ? vec2(ends.x, 1e30) : vec2(0.0, ends.y);
}

// The lamp's own size keeps the fog beside it from burning out.
float spread_at(vec3 to_light) {
    return range_falloff(to_light) / (dot(to_light, to_light) / (target_distance * target_distance) + 0.05);
}

// Plain fog is sunlit already, so for a sun this counts the shaded fog instead, and is negative.
vec3 shafts(vec3 ray, float distance_metres, float jitter) {
    bool is_sun = light_place.w == 0.0;
    float reach = min(min(distance_metres, fog_bounds.y), 4.0 / max(fog_density, 1e-9));
    if (is_sun && ray.y > 0.0) reach = min(reach, max(fog_bounds.x, 0.0) / ray.y);
    // Only the stretch of the ray within the light's range and its cone.
    vec2 ends = cone_cosines.x > 0.0 ? stretch_in_cone(ray) : vec2(0.0, 1e30);
    float closest = dot(light_place.xyz, ray), first = clamp(max(closest - light_range, ends.x), 0.0, reach);
    reach = max(min(reach, min(closest + light_range, ends.y)) - first, 0.0);
    float brightest = is_sun ? 1.0 : lamps_part() * spread_at(toward_light(ray * clamp(closest, first, first + reach)));
    float steps = steps_for(reach * fog_density * brightest), i = jitter;
    vec3 sum = vec3(0.0);
    do {
        float u = i / steps, t = first + reach * u * u;  // finer nearby
        vec3 to_light = toward_light(ray * t), lit = light_at(ray, t);
        float spread = spread_at(to_light);
#if SHAPED
        if (rect_gain > 0.0) spread *= max(-dot(normalize(to_light), light_forward), 0.0);
#endif
        sum += (is_sun ? lit - 1.0 : lit * cone_falloff(to_light) * spread) * u * seen_from(t);
    } while (++i < steps);
    return sum * 2.0 * reach * fog_density / steps;
}
