// The light that leaves a surface toward the eye.

#include "frame/gbuffer.glsl"
#include "frame/light.glsl"
#include "frame/sky.glsl"
#include "shadow/disc.glsl"

uniform sampler2D visibility, gbuffer_material;

const vec3 THROUGH_LEAF = vec3(0.85, 0.85, 0.35);

// A dielectric's highlight, on the scale on which a white matte surface has 1: GGX's distribution,
// Kelemen's visibility and Schlick's Fresnel term.
float highlight(vec3 normal, vec3 to_light, vec3 to_eye, float roughness) {
    vec3 halfway = normalize(to_light + to_eye);
    float slope = max(roughness * roughness, 0.03), aligned = max(dot(normal, halfway), 0.0);
    float peak = slope / (aligned * aligned * (slope * slope - 1.0) + 1.0);
    float grazing = max(dot(halfway, to_eye), 0.2);
    float fresnel = 0.04 + 0.96 * pow(1.0 - min(grazing, 1.0), 5.0);
    return peak * peak * fresnel / (4.0 * grazing * grazing);
}

struct Surface {
    vec3 albedo, normal, emission;
    float roughness, leaf, facet;
    bool is_unlit;  // it shows its albedo under any light
};

Surface surface_of(ivec2 pixel) {
    vec4 albedo = fetch(gbuffer_albedo, pixel), material = vec4(0.0);
#if SPECULAR || EMISSION
    material = fetch(gbuffer_material, pixel);
#endif
    float leaf = leafiness(albedo), facet = SMOOTH_TERMINATOR == 1 ? albedo.a * (1.0 - leaf) : 0.0;
    vec3 normal = unpack_normal(fetch(gbuffer_normal, pixel).xy);
    vec3 emission = EMISSION == 1 ? unpack_emission(material.rgb) : vec3(0.0);
    bool is_unlit = abs(albedo.a - UNLIT_ALPHA) < 0.02;
    return Surface(albedo.rgb * albedo.rgb, normal, emission, material.a, leaf, facet, is_unlit);
}

// What the frame's one light adds.
vec3 direct_light(Surface s, ivec2 pixel, vec3 offset) {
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
    incoming *= fetch(visibility, pixel).r;
    float facing = dot(s.normal, way);
    // Easing in hides the facets where a smooth mesh turns away into its own shadow.
    float front = max(facing, 0.0) * smoothstep(0.75 * s.facet, 0.2 + 1.25 * s.facet, facing);
    front = max(front, (facing + extent) / (1.0 + extent) * min(8.0 * extent, 1.0));  // it wraps round
    vec3 diffuse = front + s.leaf * THROUGH_LEAF * (0.15 + max(-facing, 0.0));
    vec3 light = s.albedo * diffuse;
#if SPECULAR
    // A large light spreads a highlight as roughness does.
    float roughness = max(s.roughness, sqrt(sqrt(0.25 * extent)));
    light += front * highlight(s.normal, way, -normalize(offset), roughness);
#endif
    return s.is_unlit ? vec3(0.0) : light * incoming;
}

// What the sky adds, and what the surface gives off itself.
vec3 indirect_light(Surface s, float unoccluded) {
    if (s.is_unlit) return s.albedo;
    // A leaf takes sky light on both of its sides.
    vec3 light = ambient(mix(s.normal, vec3(0.0, 0.8, 0.0), 0.7 * s.leaf)) * ambient_tint;
    return s.albedo * light * mix(unoccluded, 1.0, 0.5 * s.leaf) + s.emission;
}
