// The light that reaches a point from the sky and from other surfaces.

#include "frame/sky.glsl"

struct Ambient {
    vec3 color;     // its mean, which is more or less on each side:
    vec3 gradient;  // a surface gets color × (1 + gradient · normal)
    float sky;      // how much of its reflection shows the sky
};

float luminance(vec3 light) {
    return dot(light, vec3(0.2126, 0.7152, 0.0722));
}

vec3 light_toward(Ambient around, vec3 normal) {
    return around.color * (1.0 + dot(around.gradient, normal));
}

// A leaf takes the light on both of its sides.
vec3 gathering_normal(vec3 normal, float leaf) {
    return mix(normal, vec3(0.0, 0.8, 0.0), 0.7 * leaf);
}

// With no bounce, nothing blocks the sky.
Ambient open_sky(vec3 normal) {
    return Ambient(ambient(normal) * ambient_tint, vec3(0.0), 1.0);
}
