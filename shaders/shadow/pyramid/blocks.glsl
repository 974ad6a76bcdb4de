// The bounds of 8×8 cells.

#include "shadow/pyramid/merge.glsl"

uniform sampler2D seeds;

vec4 kernel(ivec2 block) {
    return vec4(0.0, 0.0, merged(seeds, 8.0 * vec2(block), 8.0).yx);
}
