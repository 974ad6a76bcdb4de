// The sky. At the horizon it is the fog, so the ground fades into it without a seam.

#include "frame/fog.glsl"

#if SKY_IMAGE  // see scene/sky.py
uniform sampler2D sky_background, sky_levels;

vec3 image_along(sampler2D image, vec3 ray, float level) {
    vec2 angles = vec2(atan(ray.x, 1e-12 - ray.z), atan(-ray.y, length(ray.xz)));
    return textureLod(image, 0.5 + angles * vec2(0.1591549, 0.3183099), level).rgb;
}

vec3 haze(vec3 ray) {
    return image_along(sky_levels, vec3(ray.x, max(ray.y, 0.0) + 0.05, ray.z), 3.0);
}

vec3 without_glow(vec3 horizon) {
    return horizon;
}

vec3 sky(vec3 ray, vec3 horizon) {
    return image_along(sky_background, ray, 0.0);
}

vec3 ambient(vec3 normal) {
    return image_along(sky_levels, normal, 4.0);
}

vec3 surroundings(vec3 ray, float roughness) {
    return image_along(sky_levels, ray, min(7.5 * roughness, 2.33 + 1.67 * roughness));
}
#else

// The fog seen along `ray`: under a sky it glows toward the sun.
vec3 haze(vec3 ray) {
    float sunward = max(-dot(ray, sun_forward), 0.0);
    sunward *= sunward;
    float glow = 0.16 * sunward + 0.3 * pow(sunward, 8.0);
    return fog_color + sun_color * glow * float(has_sky);
}

vec3 without_glow(vec3 horizon) {
    return fog_color;
}

// Wisps from sines that bend each other's paths: no texture, and no integer hash.
float clouds(vec3 ray) {
    vec2 p = ray.xz / (abs(ray.y) + 0.18) * vec2(1.3, 2.1);
    p += 0.7 * sin(1.1 * p.yx + 1.0);
    p += 0.3 * sin(2.9 * p.yx + 2.0);
    p += 0.12 * sin(7.3 * p.yx);
    return smoothstep(1.0 - 2.0 * cloud_cover, 2.4 - 2.0 * cloud_cover, sin(p.x) * sin(p.y));
}

vec3 sky(vec3 ray, vec3 horizon) {
    vec3 above = mix(zenith_color + 0.5 * (horizon - fog_color), 1.35 * horizon, clouds(ray));
    float up = max(ray.y, 0.0);
    float clearness = 1.0 - exp(-5.0 * up * up / (up + 0.08));
    return mix(horizon, above, clearness * float(has_sky));
}

// Sky light from above and a little bounce from below.
vec3 ambient(vec3 normal) {
    return mix(light_from_below, light_from_above, 0.5 + 0.5 * normal.y);
}

// What a surface mirrors along `ray`: the sky, or a plain grey ground that fades into the fog.
vec3 surroundings(vec3 ray, float roughness) {
    const vec3 GROUND = vec3(0.2, 0.19, 0.17);
    float blur = roughness * roughness;
    vec3 horizon = haze(ray), lit = ambient(vec3(0.0, 1.0, 0.0)) + bounce_color * max(-sun_forward.y, 0.0);
    vec3 ground = mix(horizon, GROUND * lit, 1.0 - 0.4 * exp(8.0 * min(ray.y, 0.0)));
    vec3 sharp = mix(ground, sky(ray, horizon), smoothstep(-0.01 - 2.0 * blur, 0.01 + 2.0 * blur, ray.y));
    return mix(sharp, ambient(ray), blur);
}
#endif
