// Gives each pixel the face of the light's cube that it lies in, as levels.glsl gives a cascade.
// Each face's margins hold all that its own pixels need, so nothing is blended.
#include "frame/gbuffer.glsl"
#include "frame/light.glsl"
#include "uniforms/regions.glsl"

vec4 kernel(ivec2 pixel) {
    float depth = fetch(gbuffer_depth, pixel).r, level = 0.0, deepest = -1e29;
    vec3 offset = pixel_ray(pixel) * depth;
    for (int i = 0; i < FACES; i++) {
        float along = dot(view_regions[i], vec4(offset, 1.0));
        level = along > deepest ? float(i) : level;
        deepest = max(along, deepest);
    }
    return vec4(depth > 0.0 && needs_shadow(offset) ? level : -1.0);
}
