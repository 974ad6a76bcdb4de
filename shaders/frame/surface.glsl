// The surface behind a pixel, as shading needs it.

#include "frame/gbuffer.glsl"
#include "frame/lighting.glsl"

uniform sampler2D gbuffer_material, gbuffer_emission;

Surface surface_of(ivec2 pixel) {
    vec4 albedo = fetch(gbuffer_albedo, pixel);
    vec3 base = albedo.rgb * albedo.rgb, finish = vec3(1.0, 0.0, 1.0), emission = vec3(0.0);
#if SPECULAR || AMBIENT_OCCLUSION
    finish = fetch(gbuffer_material, pixel).xyz;
#endif
#if EMISSION
    emission = unpack_emission(fetch(gbuffer_emission, pixel).rgb);
#endif
    float facet = SMOOTH_TERMINATOR == 1 ? albedo.a * (1.0 - leafiness(albedo)) : 0.0;
    vec3 normal = unpack_normal(fetch(gbuffer_normal, pixel).xy);
    bool is_unlit = abs(albedo.a - UNLIT_ALPHA) < 0.02;
    float unoccluded = AMBIENT_OCCLUSION == 1 ? finish.z : 1.0;
    return Surface(Finish(base, base, finish.x, finish.y), normal, emission, unoccluded, leaf_of(albedo), facet, is_unlit);
}
