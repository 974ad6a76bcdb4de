// For each tile of the picture, a bit for each cascade that serves any of its pixels.

#include "gpu/quad.glsl"
#include "uniforms/frame.glsl"

uniform sampler2D cascade_level;

vec4 kernel(ivec2 tile) {
    vec4 served[VIEWS];
    for (int view = 0; view < VIEWS; view++) served[view] = vec4(0.0);
    for (int y = 1; y < TILE; y += 2) {
        for (int x = 1; x < TILE; x += 2) {
            vec4 levels = gather(cascade_level, vec2(tile * TILE + ivec2(x, y)), gbuffer_texel);
            for (int view = 0; view < VIEWS; view++) served[view] = max(served[view], 1.0 - abs(levels - float(view)));
        }
    }
    float bits = 0.0;
    for (int view = VIEWS - 1; view >= 0; view--) bits = 2.0 * bits + sign(largest(served[view]));
    return vec4(bits);
}
