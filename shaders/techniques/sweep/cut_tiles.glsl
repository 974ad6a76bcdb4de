// Marks the tiles of TILE^2 texels that the cuts reach.

#include "techniques/sweep/cut.glsl"

vec4 kernel(ivec2 tile) {
    float highest = 0.0;
    for (int y = 0; y <= TILE; y += STEP) {
        for (int x = 0; x <= TILE; x += STEP) {
            highest = max(highest, cut_heights(vec2(tile * TILE + ivec2(x, y))).x);
        }
    }
    return vec4(highest > 0.0);
}
