// The parts of a material that only the shaded view needs.

#include "scene/material.glsl"

uniform sampler2D normal_map, roughness_map, emission_map;
uniform vec4 emission_and_roughness;
uniform float normal_scale;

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

vec4 emission_and_roughness_here() {
    vec4 both = emission_and_roughness;
#if EMISSION_MAPPED
    both.rgb *= texture(emission_map, uv).rgb;
#endif
#if ROUGHNESS_MAPPED
    both.a *= texture(roughness_map, uv).g;
#endif
    return both;
}
