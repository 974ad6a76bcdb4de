// Gives each pixel its view, or −1 if it needs none.

#include "frame/gbuffer.glsl"
#include "shadow/cascades/choice.glsl"

vec4 kernel(ivec2 pixel) {
    float depth = fetch(gbuffer_depth, pixel).r;
    vec3 offset = pixel_ray(pixel) * depth;
    return vec4(depth > 0.0 && needs_shadow(offset) ? level_of(offset) : -1.0);
}
