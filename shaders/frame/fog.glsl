// Exponential fog, per pixel.

#include "uniforms/look.glsl"

float passed_by_fog(float distance_metres) {
    return exp(-fog_density * distance_metres);
}

vec3 fogged(vec3 radiance, vec3 haze, float distance_metres) {
    return mix(haze, radiance, passed_by_fog(distance_metres));
}
