// The parts of a material beyond its colour.

#include "scene/material.glsl"

uniform sampler2D normal_map, roughness_map, emission_map, occlusion_map, transmission_map;
uniform vec3 emission_factor, finish_factors;
uniform float normal_scale, transmission_factor;
uniform ivec2 target_size;

in vec3 offset, clip;
in vec3 normal;
in float facet;

// The tangent frame comes from how position and uv change across the pixel, so a model needs to
// bring no tangents. `along_x` and `along_y` are the changes of position.
vec3 bumped(vec3 normal, vec3 along_x, vec3 along_y) {
#if NORMAL_MAPPED && NORMAL_MAPS
    vec2 uv_x = dFdx(uv), uv_y = dFdy(uv);
    vec3 across_y = cross(along_y, normal), across_x = cross(normal, along_x);
    vec3 right = across_y * uv_x.x + across_x * uv_y.x;
    vec3 down = across_y * uv_x.y + across_x * uv_y.y;
    vec3 tilt = 2.0 * texture(normal_map, uv).xyz - 1.0;
    tilt.xy *= gl_FrontFacing ? 1.0 : -1.0;  // a back face has the front's normal, reversed
    tilt.xy *= normal_scale * inversesqrt(max(vec2(dot(right, right), dot(down, down)), 1e-36));
    return tilt.x * right - tilt.y * down + max(tilt.z, 0.01) * normalize(normal);
#else
    return normal;
#endif
}

// The triangle's own normal, which faces the eye, and the one for shading.
void find_normals(out vec3 geometric, out vec3 shading) {
    vec3 along_x = dFdx(offset) * gl_FragCoord.w, along_y = dFdy(offset) * gl_FragCoord.w;
    geometric = cross(along_x, along_y);
    geometric = dot(geometric, geometric) > 1e-30 ? normalize(geometric) : -normalize(offset);
    float agreement = dot(normal, geometric);
    shading = abs(agreement) > 1e-3 ? normal * sign(agreement) : geometric;
    shading = bumped(facet > 0.5 ? normal : shading, along_x, along_y);  // a card keeps its normals
}

// Along the camera's axis, at the pixel's very centre. A rasteriser snaps vertices to a grid, and if one
// lies behind the eye, that can put gl_FragCoord.w out by a hundredth: enough to sink a floor into its own
// shadow. An interpolated point is on the triangle whatever is snapped, so this starts from there.
float eye_depth() {
    float nearness = 1.0 / clip.z;
    vec2 miss = gl_FragCoord.xy - (0.5 + 0.5 * clip.xy * nearness) * vec2(target_size);
    float change = dot(miss, vec2(dFdx(nearness), dFdy(nearness)));
    return 1.0 / (nearness + (abs(change) < 0.5 * nearness ? change : 0.0));
}

// What the camera's passes write as their depth. A logarithm is as precise near as far, so nothing
// that is in view need be clipped.
float logarithmic_depth(float depth) {
    return 0.5 + log2(depth) / 64.0;
}

vec3 emission() {
#if EMISSION_MAPPED
    return emission_factor * texture(emission_map, uv).rgb;
#else
    return emission_factor;
#endif
}

// Roughness, the share that is metal, and the share of the sky's light that reaches it.
vec3 finish() {
    vec3 here = vec3(finish_factors.xy, 1.0);
#if ROUGHNESS_MAPPED
    here.xy *= texture(roughness_map, uv).gb;
#endif
#if OCCLUSION_MAPPED
    here.z = mix(1.0, texture(occlusion_map, uv).r, finish_factors.z);
#endif
    return here;
}

float transmission() {
#if TRANSMISSION_MAPPED
    return transmission_factor * texture(transmission_map, uv).r;
#else
    return transmission_factor;
#endif
}

// The fraction of each colour of light that passes through glass.
vec3 transmittance() {
    return clamp(mix(vec3(1.0), transmission() * (1.0 - finish().y) * albedo(), coverage()), 0.0, 1.0);
}
