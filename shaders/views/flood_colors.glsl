// The colours of the seeds, flood and penumbra views, in the light's space and in the eye's.

const vec3 SEED_COLOR = vec3(1.0, 0.85, 0.3);

// The hue is the way from the seed, and it dims with distance.
vec3 flood_color(vec2 away) {
    vec3 hue = 0.6 + 0.4 * cos(atan(away.y, away.x + 1e-6) + vec3(0.0, 2.1, 4.2));
    return mix(vec3(1.0), hue, min(length(away) / 3.0, 1.0)) / (1.0 + length(away) / 48.0);
}

// Inner penumbrae, under the occluder, are orange and outer ones blue.
vec3 penumbra_color(bool inner, float fraction) {
    return (inner ? vec3(1.0, 0.55, 0.15) : vec3(0.25, 0.65, 1.0)) * (1.0 - 0.65 * fraction);
}
