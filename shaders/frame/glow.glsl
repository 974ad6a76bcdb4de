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
    for (int i = 0; i < SHAFT_STEPS; i++) {
        float t = closest + miss * tan(mix(first, last, (float(i) + jitter) / float(SHAFT_STEPS)));
        use_view(face_of(ray * t));
        sum += light_at(ray, t) * seen_from(t) * range_falloff(toward_light(ray * t));
    }
    return fog_density * sum * max(last - first, 0.0) / (miss * float(SHAFT_STEPS));
}
