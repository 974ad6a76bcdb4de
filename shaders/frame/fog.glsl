// Exponential fog, per pixel.

uniform vec3 fog_color;
uniform float fog_density;  // per metre

vec3 fogged(vec3 radiance, vec3 haze, float distance_metres) {
    return mix(haze, radiance, exp(-fog_density * distance_metres));
}
