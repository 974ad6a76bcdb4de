// The cascades take turns in one flood. Each keeps only its seeds' positions, in a quarter of the
// memory. 0 stands for none.

#include "techniques/seed.glsl"

uniform sampler2D flood;

vec4 kernel(ivec2 texel) {
    Seed seed = unpack_seed(textureLod(flood, (vec2(texel) + 0.5) * target_texel, 0.0));
    return vec4(exists(seed) ? (seed.position + 0.5) / 65535.0 : vec2(0.0), 0.0, 0.0);
}
