// Exponential fog, per pixel.

#include "uniforms/look.glsl"

vec3 fogged(vec3 radiance, vec3 haze, float distance_metres) {
    return mix(haze, radiance, exp(-fog_density * distance_metres));
}
