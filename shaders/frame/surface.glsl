// The light that leaves a surface toward the eye.

#include "frame/gbuffer.glsl"
#include "frame/sky.glsl"

uniform sampler2D visibility, gbuffer_finish;
uniform vec3 ambient_tint;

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

vec3 leaving_surface(ivec2 pixel, vec3 offset, float unoccluded) {
    vec4 surface = fetch(gbuffer_albedo, pixel);
    float leaf = leafiness(surface), facet = SMOOTH_TERMINATOR == 1 ? surface.a * (1.0 - leaf) : 0.0;
    vec3 normal = unpack_normal(fetch(gbuffer_normal, pixel).xy);
    vec3 to_light = toward_light(offset);
    vec3 incoming = incoming_light(to_light) * fetch(visibility, pixel).r;
    float facing = dot(normal, normalize(to_light));
    // Easing in hides the facets where a smooth mesh turns away into its own shadow.
    float front = max(facing, 0.0) * smoothstep(0.75 * facet, 0.2 + 1.25 * facet, facing);
    vec3 direct = (front + leaf * THROUGH_LEAF * (0.15 + max(-facing, 0.0))) * incoming;
    // A leaf takes sky light on both of its sides.
    vec3 indirect = ambient(mix(normal, vec3(0.0, 0.8, 0.0), 0.7 * leaf)) * ambient_tint;
    indirect *= mix(unoccluded, 1.0, 0.5 * leaf);
    vec3 light = surface.rgb * surface.rgb * (direct + indirect);
#if SPECULAR
    float roughness = fetch(gbuffer_finish, pixel).a;
    float shine = highlight(normal, normalize(to_light), -normalize(offset), roughness);
    light += incoming * front * shine;
#endif
#if EMISSION
    light += unpack_emission(fetch(gbuffer_finish, pixel).rgb);
#endif
    return light;
}
