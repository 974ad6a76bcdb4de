// The light that leaves a surface toward the eye.

#include "bounce/ambient.glsl"
#include "frame/brdf.glsl"
#include "frame/light.glsl"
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

// The share of the ambient light that the things close beside a surface leave it. If light bounces,
// they send some back, and are taken to be as pale as the surface is.
float left_by_neighbours(Surface s) {
    float open = mix(s.unoccluded, 1.0, 0.5 * s.leaf), pale = min(luminance(s.finish.base), 0.8);
    return BOUNCE == 1 ? open / (1.0 - pale * (1.0 - open)) : open;
}

vec3 light_on(Surface s, Ambient around) {
    return light_toward(around, gathering_normal(s.normal, s.leaf)) * left_by_neighbours(s);
}

// What it reflects of that, and what it gives off itself.
vec3 indirect_light(Surface s, Ambient around, vec3 offset) {
    if (s.is_unlit) return s.finish.base;
    vec3 diffused = light_on(s, around), light = s.finish.diffuse * diffused;
#if SPECULAR
    vec3 ray = normalize(offset), way = reflect(ray, s.normal);
    vec3 mirrored = surroundings(way, s.finish.roughness) * ambient_tint;
#if BOUNCE  // the probes know the ground's true colour, and whatever hides the sky
    float blur = 0.02 + s.finish.roughness * s.finish.roughness;
    mirrored = mix(light_toward(around, way), mirrored, around.sky * smoothstep(-blur, blur, way.y));
#endif
    mirrored *= left_by_neighbours(s);
    light = reflected(s.finish, max(-dot(ray, s.normal), 0.0), mirrored, diffused);
#endif
    return light + s.emission;
}
