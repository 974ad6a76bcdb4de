// The light that reaches the eye from the frame's light, and from those that were drawn before it.
#include "frame/surface.glsl"
#include "glass/optical_depth.glsl"
#include "history/haste.glsl"

uniform sampler2D visibility, soft_light, other_lights;
uniform sampler2D absorbed, glass_stack, glass_light, tinted_shafts;  // see pipeline/glass.py

// What fog still shines with in the sun's shadow: a part of the sky's light, and none of the sun's glow.
vec3 shaded_fog(vec3 horizon) {
    const float SKYS_PART = 0.25;
    return SKYS_PART * min(ambient_tint, 1.0) * without_glow(horizon);
}

// What this sun's shadow takes from it: a share of the rest, and any glow. The sum's order saves registers.
vec3 sunlit_fog(vec3 horizon) {
    float of_plain = fog_shares.x, of_glow = fog_shares.y;
    return of_glow * horizon + ((of_plain - of_glow) * without_glow(horizon) - of_plain * shaded_fog(horizon));
}

// The blur of soft_blur.glsl's three numbers, from the four nearest texels that lie at this depth.
vec3 upsampled(sampler2D half_size, ivec2 pixel, float depth) {
    vec2 first = floor(0.5 * vec2(pixel)), toward = 0.5 * vec2(pixel) - first;
    vec2 texel = 1.0 / ceil(0.5 * vec2(target_size));
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(i & 1, i >> 1), near = 1.05 - abs(corner - toward);
        vec4 there = textureLod(half_size, (first + corner + 0.5) * texel, 0.0);
        float unlike = abs(there.w - nearness_of(depth)) / max(there.w, nearness_of(depth));
        sum += near.x * near.y / (unlike * unlike + 1e-4) * vec4(there.xyz, 1.0);
    }
    return sum.xyz / sum.w;
}

// The shafts, and in alpha the share of the sky that the pixel sees.
vec4 soft_light_at(ivec2 pixel, float depth) {
    vec4 soft = vec4(0.0, 0.0, 0.0, 1.0);
#if AMBIENT_OCCLUSION || (LIGHT_SHAFTS && !GLASS)
    soft = upsampled(soft_light, pixel, depth).yyyx;
#endif
#if LIGHT_SHAFTS && GLASS
    soft.rgb = upsampled(tinted_shafts, pixel, depth);
#endif
    return soft;
}

// How fast the shadows of all these lights change here; see history/visibility.glsl.
float shadow_speed(ivec2 pixel) {
    float speed = fetch(visibility, pixel).g;
#if SEVERAL && !ADDITIVE_CHANNELS
    speed += fetch(other_lights, pixel).a;
#endif
    return min(speed, MOST_SPEED);
}

vec3 all_lights(Surface s, ivec2 pixel, float depth, vec3 horizon, vec3 shafts) {
    vec3 offset = pixel_ray(pixel) * depth, radiance = vec3(0.0);
    if (depth > 0.0) radiance = fogged(direct_light(s, offset), vec3(0.0), length(offset));
    // A history keeps 16 bits of it, and a still must be the same with one or without.
    radiance *= round(fetch(visibility, pixel).r * 65535.0) / 65535.0;
#if GLASS
    radiance *= (1.0 - fetch(absorbed, pixel).rgb) * passed_by(fetch(glass_stack, pixel).rgb);
    radiance += fetch(glass_light, pixel).rgb;
#endif
    radiance += shafts * (light_place.w == 0.0 ? sunlit_fog(horizon) : SCATTERED * light_color);
#if SEVERAL && !ADDITIVE_CHANNELS
    radiance += fetch(other_lights, pixel).rgb;
#endif
    return radiance;
}
