// The light that reaches the eye from the frame's light, and from those that were drawn before it.
#include "frame/surface.glsl"

uniform sampler2D soft_light, other_lights;

const float SUNS_PART = 0.75;  // of the fog's light; the rest is the sky's, which casts no shafts
const float SCATTERED = 0.25;  // of a lamp's light, by a fog that hides everything

// Occlusion and shafts, from the four nearest texels at half the resolution that lie at this depth.
vec2 soft_light_at(ivec2 pixel, float depth) {
#if AMBIENT_OCCLUSION || LIGHT_SHAFTS
    vec2 first = floor(0.5 * vec2(pixel)), toward = 0.5 * vec2(pixel) - first;
    vec2 texel = 1.0 / ceil(0.5 * vec2(target_size));
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(i & 1, i >> 1), near = 1.05 - abs(corner - toward);
        vec3 there = textureLod(soft_light, (first + corner + 0.5) * texel, 0.0).xyz;
        float unlike = abs(there.z - nearness_of(depth)) / max(there.z, nearness_of(depth));
        sum += near.x * near.y / (unlike * unlike + 1e-4) * vec3(there.xy, 1.0);
    }
    return sum.xy / sum.z;
#else
    return vec2(1.0, 0.0);
#endif
}

// How fast the shadows of all these lights change here; see history/visibility.glsl.
float shadow_speed(ivec2 pixel) {
    float speed = fetch(visibility, pixel).g;
#if SEVERAL
    if (has_other_lights) speed = max(speed, fetch(other_lights, pixel).a);
#endif
    return speed;
}

vec3 all_lights(Surface s, ivec2 pixel, float depth, vec3 horizon, float shafts) {
    vec3 offset = pixel_ray(pixel) * depth, radiance = vec3(0.0);
    if (depth > 0.0) radiance = fogged(direct_light(s, pixel, offset), vec3(0.0), length(offset));
    radiance += shafts * (light_place.w == 0.0 ? SUNS_PART * horizon : SCATTERED * light_color);
#if SEVERAL
    if (has_other_lights) radiance += fetch(other_lights, pixel).rgb;
#endif
    return radiance;
}
