// What varies slowly enough for half the resolution: occlusion, shafts, and the inverse depth.
// Shafts that glass has tinted need all three channels, and get a pass of their own.
// The including file defines `shafts`.

#include "frame/fog.glsl"
#include "frame/light.glsl"
#include "frame/occlusion.glsl"
#include "glass/maps.glsl"
#include "uniforms/history.glsl"
#include "uniforms/view.glsl"

uniform sampler2D glass_stack, glass_front;

const float MOST_STEPS = GLASS == 1 ? 32.0 : 16.0;
const float FAINTEST_STEP = 1.0 / 512.0;  // of white; finer ones would not show

vec4 before_the_eye = vec4(1.0);  // what the glass on the eye's ray passes, and its distance

// How much fog along the eye's ray, weighted by how much of it reaches the eye, the light shines on.
vec3 shafts(vec3 ray, float distance_metres, float jitter);

// How many steps a ray needs, if the fog along it can add this much light.
float steps_for(float light) {
    return clamp(ceil(light * exposure / FAINTEST_STEP), 2.0, MOST_STEPS);
}

// The light that a lamp adds for each unit of `shafts`, in its strongest colour.
float lamps_part() {
    return SCATTERED * max(light_color.r, max(light_color.g, light_color.b));
}

// How much of the fog's light reaches the eye from this far.
vec3 seen_from(float t) {
    return passed_by_fog(t) * (GLASS == 1 && t > before_the_eye.w ? before_the_eye.rgb : vec3(1.0));
}

// What a point of the fog gets of the light's centre, by the view in use.
vec3 light_at(vec3 ray, float t) {
    vec4 projected = map_from_offset[3] + t * (map_from_offset * vec4(ray, 0.0));
    vec3 point = projected.xyz / projected.w;
    bool in_map = has_maps && projected.w > 0.0 && point.xy == clamp(point.xy, 0.0, map_size);
    float top = height_at(point.xy);
    vec3 lit = vec3(top <= max(point.z + texel_height(top), 0.0));
#if GLASS
    lit *= tint_over(point.xy, point.z);
#endif
    // Off the map, a sun's light is as likely as the sky's.
    return in_map && t < fade_distance ? lit : vec3(has_maps && light_place.w == 0.0 ? openness : 1.0);
}

vec4 kernel(ivec2 texel) {
    ivec2 pixel = 2 * texel;
    // Each pixel of a 3x3 block takes other samples, which soft_blur.glsl gathers. So does each blended frame.
    vec2 place = mod(vec2(texel) + 0.5, 3.0) - 0.5;
    float index = 3.0 * mod(place.x + place.y, 3.0) + mod(place.x + 2.0 * place.y, 3.0);
    float depth = gbuffer_at(gbuffer_depth, pixel).r;
    vec2 jitter = fract((vec2(index, mod(4.0 * index, 9.0)) + 0.5) / 9.0 + float(accumulates) * phase);
    vec4 result = vec4(1.0, 0.0, 0.0, nearness_of(depth));
#if AMBIENT_OCCLUSION
    if (depth > 0.0) result.x = unoccluded(pixel, depth, jitter);
#endif
#if LIGHT_SHAFTS
    vec3 ray = pixel_ray(pixel);
#if GLASS
    before_the_eye = vec4(passed_by(gbuffer_at(glass_stack, pixel).rgb),
                          gbuffer_at(glass_front, pixel).r * length(ray));
#endif
    vec3 light = shafts(normalize(ray), depth > 0.0 ? length(ray) * depth : 1e30, jitter.x);
    result.xyz = GLASS == 1 ? light : vec3(result.x, light.yz);
#endif
    return min(result, MOST_HALF);
}
