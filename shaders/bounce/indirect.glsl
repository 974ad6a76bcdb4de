// What the sky and all bounces bring to each pixel, as shading takes it.

#include "bounce/on_screen.glsl"
#include "frame/other_lights.glsl"

vec4 kernel(ivec2 pixel) {
    float depth = fetch(gbuffer_depth, pixel).r;
    Surface surface = surface_of(pixel);
    surface.unoccluded *= soft_light_at(pixel, depth).a;
    return depth > 0.0 ? vec4(light_on(surface, ambient_of(pixel, depth, surface)), 1.0) : vec4(0.0);
}
