// What varies slowly enough for half the resolution: occlusion, shafts, and the inverse depth.
// Shafts that glass has tinted need all three channels, and get a pass of their own.

#include "frame/occlusion.glsl"
#include "frame/shafts.glsl"
#include "shadow/interleaving.glsl"

uniform sampler2D glass_stack, glass_front;

vec4 kernel(ivec2 texel) {
    ivec2 pixel = 2 * texel;
    float depth = gbuffer_at(gbuffer_depth, pixel).r, index = interleave_index(texel);
    vec2 jitter = (vec2(index, mod(4.0 * index, 9.0)) + 0.5) / 9.0;
    vec4 result = vec4(1.0, 0.0, 0.0, nearness_of(depth));
#if AMBIENT_OCCLUSION
    if (depth > 0.0) result.x = unoccluded(pixel, depth, jitter);
#endif
#if LIGHT_SHAFTS
    vec3 ray = pixel_ray(pixel);
#if GLASS
    before_the_eye = vec4(gbuffer_at(glass_stack, pixel).rgb, gbuffer_at(glass_front, pixel).r * length(ray));
#endif
    vec3 light = shafts(normalize(ray), depth > 0.0 ? length(ray) * depth : 1e30, jitter.x);
    result.xyz = GLASS == 1 ? light : vec3(result.x, light.yz);
#endif
    return min(result, MOST_HALF);
}
