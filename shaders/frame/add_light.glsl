// Adds one light to the sum of several.
#include "frame/other_lights.glsl"

vec4 kernel(ivec2 pixel) {
    float depth = fetch(gbuffer_depth, pixel).r;
    vec3 horizon = haze(normalize(pixel_ray(pixel))), shafts = soft_light_at(pixel, depth).rgb;
    return vec4(all_lights(surface_of(pixel), pixel, depth, horizon, shafts), shadow_speed(pixel));
}
