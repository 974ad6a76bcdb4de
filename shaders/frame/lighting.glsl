// The light that leaves a surface toward the eye.

#include "frame/brdf.glsl"
#include "frame/light.glsl"
#include "frame/sky.glsl"
#include "shadow/disc.glsl"

const vec3 THROUGH_LEAF = vec3(0.85, 0.85, 0.35);

struct Surface {
    Finish finish;
    vec3 normal, emission;
    float unoccluded, leaf, facet;
    bool is_unlit;  // it shows its base colour under any light
};

// What the frame's one light adds, if nothing is in its way.
vec3 direct_light(Surface s, vec3 offset) {
    vec3 to_light = toward_light(offset), way = normalize(to_light);
    vec3 incoming = incoming_light(to_light);
    float extent = 0.0;  // the part of the sky that the light fills, weighted by the cosine
#if SHAPED
    if (rect_gain > 0.0) {
        vec3 irradiance = rect_irradiance(to_light);
        float strength = max(length(irradiance), 1e-20);
        way = irradiance / strength;
        extent = strength / PI;
        incoming = light_color * cone_falloff(to_light) * range_falloff(to_light) * rect_gain * strength;
    }
#endif
    float facing = dot(s.normal, way);
    // Easing in hides the facets where a smooth mesh turns away into its own shadow.
    float front = max(facing, 0.0) * smoothstep(0.75 * s.facet, 0.2 + 1.25 * s.facet, facing);
    front = max(front, (facing + extent) / (1.0 + extent) * min(8.0 * extent, 1.0));  // it wraps round
    vec3 light = s.finish.diffuse;
#if SPECULAR
    // A large light spreads a highlight as roughness does.
    s.finish.roughness = max(s.finish.roughness, sqrt(sqrt(0.25 * extent)));
    light = brdf(s.finish, s.normal, way, -normalize(offset));
#endif
    light = front * light + s.leaf * s.finish.diffuse * THROUGH_LEAF * (0.15 + max(-facing, 0.0));
    return s.is_unlit ? vec3(0.0) : light * incoming;
}

// What the sky and the ground add, and what the surface gives off itself.
vec3 indirect_light(Surface s, vec3 offset) {
    if (s.is_unlit) return s.finish.base;
    // A leaf takes sky light on both of its sides.
    vec3 diffused = ambient(mix(s.normal, vec3(0.0, 0.8, 0.0), 0.7 * s.leaf));
    vec3 light = s.finish.diffuse * diffused;
#if SPECULAR
    vec3 ray = normalize(offset), mirrored = surroundings(reflect(ray, s.normal), s.finish.roughness);
    light = reflected(s.finish, max(-dot(ray, s.normal), 0.0), mirrored, diffused);
#endif
    return light * ambient_tint * mix(s.unoccluded, 1.0, 0.5 * s.leaf) + s.emission;
}
