// What every full-screen pass starts from. The pass defines `vec4 kernel(ivec2 texel)`, and
// kernel.frag or kernel.comp calls it once for each texel of the target.

#include "gpu/notes.glsl"

uniform ivec2 target_size;
uniform vec2 target_texel;  // 1 / target_size

// One texel of an unfiltered texture as large as the target, clamped to its edge.
// (llvmpipe runs textureLod twice as fast as texelFetch; GPUs do not mind.)
vec4 fetch(sampler2D source, ivec2 texel) {
    return textureLod(source, (vec2(texel) + 0.5) * target_texel, 0.0);
}
