// glTF's metallic-roughness material, on the scale on which a white matte surface reflects 1.

const float DIELECTRIC_F0 = 0.04;
const float LEAST_SLOPE = 0.03;  // roughness squared; a sharper highlight would fall between pixels

struct Finish {
    vec3 base;      // a metal's reflectance
    vec3 diffuse;   // the part of that which a dielectric scatters, and does not pass on
    float roughness, metallic;
};

vec3 schlick(vec3 f0, float cosine) {
    return mix(f0, vec3(1.0), pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0));
}

// As in appendix B of the specification: GGX's distribution, and Smith's correlated visibility.
vec3 brdf(Finish f, vec3 normal, vec3 to_light, vec3 to_eye) {
    vec3 halfway = to_light + to_eye;
    halfway *= inversesqrt(max(dot(halfway, halfway), 1e-12));
    float slope = max(f.roughness * f.roughness, LEAST_SLOPE), squared = slope * slope;
    float aligned = max(dot(normal, halfway), 0.0), peak = slope / (aligned * aligned * (squared - 1.0) + 1.0);
    vec2 cosines = max(vec2(dot(normal, to_light), dot(normal, to_eye)), 0.01);
    float specular = peak * peak * 0.5 / dot(cosines.yx, sqrt(mix(cosines * cosines, vec2(1.0), squared)));
    float cosine = dot(halfway, to_eye);
    vec3 dielectric = mix(f.diffuse, vec3(specular), schlick(vec3(DIELECTRIC_F0), cosine));
    return mix(dielectric, specular * schlick(f.base, cosine), f.metallic);
}

// What it reflects of its surroundings, which give `mirrored` light along the reflection and `diffused`
// light from all round. The integral is Karis's fit. What one bounce among the facets loses comes back
// diffused, after Fdez-Aguera, so a white surface in even light is as bright as that light.
vec3 reflected(Finish f, float cosine, vec3 mirrored, vec3 diffused) {
    vec4 r = f.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    vec2 terms = vec2(-1.04, 1.04) * (min(r.x * r.x, exp2(-9.28 * cosine)) * r.x + r.y) + r.zw;
    vec3 f0 = mix(vec3(DIELECTRIC_F0), f.base, f.metallic), mean = mix(f0, vec3(1.0), 1.0 / 21.0);
    vec3 once = max(f0 * terms.x + terms.y, 0.0);
    float lost = 1.0 - terms.x - terms.y;
    vec3 again = once * mean * lost / (1.0 - mean * lost);
    return once * mirrored + (again + (1.0 - f.metallic) * f.diffuse * (1.0 - once - again)) * diffused;
}
