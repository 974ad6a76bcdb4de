// Gives each pixel its view, or −1 if it needs none; and its holder, as wide_cones.glsl explains.

#include "frame/gbuffer.glsl"
#include "shadow/cascades/choice.glsl"

vec4 kernel(ivec2 pixel) {
    float depth = fetch(gbuffer_depth, pixel).r;
    vec3 offset = pixel_ray(pixel) * depth;
    vec2 levels = depth > 0.0 && needs_shadow(offset) ? levels_of(offset) : vec2(-1.0);
    return vec4(levels.y, levels.x < levels.y ? float(NO_HOLDER) - floor(levels.x) : 0.0, 0.0, 0.0);
}
