// What every full-screen pass starts from. The pass defines `vec4 kernel(ivec2 texel)`, and
// kernel.frag or kernel.comp calls it once for each texel of the target.

#include "gpu/atlas.glsl"
#include "gpu/notes.glsl"

uniform ivec2 target_size;
uniform vec2 target_texel;  // 1 / target_size

// Where a texel's centre lies in a texture that is as large as the target, clamped to its edge.
vec2 clamped_uv(ivec2 texel) {
#if IN_ATLAS
    return in_atlas((vec2(texel) + 0.5) * target_texel, 0.5 * target_texel.y);
#else
    return (vec2(texel) + 0.5) * target_texel;
#endif
}

// One texel of such a texture. llvmpipe runs textureLod twice as fast as texelFetch.
vec4 fetch(sampler2D source, ivec2 texel) {
    return textureLod(source, clamped_uv(texel), 0.0);
}
