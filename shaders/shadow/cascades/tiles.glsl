// For each tile of the picture, a bit for each cascade that serves any of its pixels.

#include "gpu/quad.glsl"
#include "uniforms/frame.glsl"

uniform sampler2D cascade_level;

vec4 kernel(ivec2 tile) {
    vec4 lowest = vec4(99.0), highest = vec4(-1.0);
    for (int y = 1; y < TILE; y += 2) {
        for (int x = 1; x < TILE; x += 2) {
            vec4 levels = gather(cascade_level, vec2(tile * TILE + ivec2(x, y)), gbuffer_texel);
            lowest = min(lowest, mix(levels, vec4(99.0), lessThan(levels, vec4(0.0))));
            highest = max(highest, levels);
        }
    }
    float first = floor(smallest(lowest)), last = ceil(largest(highest));
    return vec4(max(round(exp2(last + 1.0) - exp2(first)), 0.0));
}
