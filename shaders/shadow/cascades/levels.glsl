// Gives each pixel its view, or −1 if it needs none.

#include "frame/gbuffer.glsl"
#include "shadow/cascades/choice.glsl"

vec4 kernel(ivec2 pixel) {
    float depth = fetch(gbuffer_depth, pixel).r;
    vec3 offset = pixel_ray(pixel) * depth;
    float level = level_of(offset);  // llvmpipe reads uniforms slowly under a condition
    return vec4(depth > 0.0 && needs_shadow(offset) ? level : -1.0);
}
