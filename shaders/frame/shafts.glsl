// Shafts of light: marches the eye's ray through the fog, and tests each step in the widest map.

#include "frame/fog.glsl"
#include "frame/light.glsl"
#include "shadow/map.glsl"

uniform vec2 air_bounds;  // the scene's ceiling above the eye, and the distance to its far side

const int SHAFT_STEPS = 16;

// How much fog, weighted by how much of it reaches the eye, the light shines on. Plain fog is
// sunlit already, so for a sun this counts the shaded fog instead, and is negative.
float shafts(vec3 ray, float distance_metres, float jitter) {
    bool is_sun = light_place.w == 0.0;
    float reach = min(min(distance_metres, air_bounds.y), 4.0 / max(fog_density, 1e-9));
    if (is_sun && ray.y > 0.0) reach = min(reach, max(air_bounds.x, 0.0) / ray.y);
    vec4 start = map_from_offset[3], pace = map_from_offset * vec4(ray, 0.0);
    float sum = 0.0;
    for (int i = 0; i < SHAFT_STEPS; i++) {
        float u = (float(i) + jitter) / float(SHAFT_STEPS), t = reach * u * u;  // finer nearby
        vec4 projected = start + t * pace;
        vec3 point = projected.xyz / projected.w;
        bool in_map = projected.w > 0.0 && point.xy == clamp(point.xy, 0.0, map_size);
        float top = height_at(point.xy);
        bool shaded = in_map && t < fade_distance && top > max(point.z + texel_height(top), 0.0);
        vec3 to_light = toward_light(ray * t);
        // The lamp's own size keeps the fog beside it from burning out.
        float spread = 1.0 / (dot(to_light, to_light) / (target_distance * target_distance) + 0.05);
        float light = is_sun ? -float(shaded) : float(!shaded) * cone_falloff(to_light) * spread;
        sum += light * u * exp(-fog_density * t);
    }
    return sum * 2.0 * reach * fog_density / float(SHAFT_STEPS);
}
