// A bulb's glow in the fog. Steps at equal angles, as the bulb sees them, each get an equal part of its
// light. The views are those of its fog maps.

#include "frame/soft_light.glsl"
#include "shadow/cascades/choice.glsl"

vec3 shafts(vec3 ray, float distance_metres, float jitter) {
    float closest = dot(light_place.xyz, ray);
    vec3 aside = toward_light(ray * closest), sum = vec3(0.0);
    float miss = sqrt(dot(aside, aside) + glow_radius * glow_radius + 1e-12);
    float first = atan(max(-closest, -light_range) / miss);
    float last = atan(min(distance_metres - closest, light_range) / miss);
    float unshaded = fog_density * max(last - first, 0.0) / miss;
    float steps = steps_for(unshaded * lamps_part() * range_falloff(aside)), i = jitter;
    do {
        float t = closest + miss * tan(mix(first, last, i / steps));
        use_view(face_of(ray * t));
        sum += light_at(ray, t) * seen_from(t) * range_falloff(toward_light(ray * t));
    } while (++i < steps);
    return unshaded * sum / steps;
}
