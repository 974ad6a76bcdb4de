// The seeds are the hard shadows' boundaries: dark pixels with a lit neighbour on the same surface.

#include "techniques/eye/surface.glsl"

uniform sampler2D hard_shadows;

vec4 kernel(ivec2 pixel) {
    vec2 own = fetch(hard_shadows, pixel).xy;
    Surface surface = surface_at(pixel);
    bool borders_light = false;
    int sides = own.x < 0.5 && own.y > 0.0 ? 4 : 0;
    for (int i = 0; i < sides; i++) {
        ivec2 beside = pixel + ivec2(i == 0, i == 1) - ivec2(i == 2, i == 3);
        vec2 other = fetch(hard_shadows, beside).xy;
        vec3 there = pixel_ray(beside) * fetch(gbuffer_depth, beside).r;
        borders_light = borders_light || (other.x >= 0.5 && other.y >= 0.0 && lies_on(surface, there));
    }
    Seed seed = Seed(vec2(pixel) + 0.5, fetch(gbuffer_depth, pixel).r, own.y);
    return borders_light ? pack_seed(seed) : vec4(0.0);
}
