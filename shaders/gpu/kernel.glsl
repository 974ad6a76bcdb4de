// What every full-screen pass starts from. The pass defines `vec4 kernel(ivec2 texel)`, and
// kernel.frag or kernel.comp calls it once for each texel of the target.

uniform ivec2 target_size;
uniform vec2 target_texel;  // 1 / target_size

#ifdef COUNT_TAPS  // see taps_per_pixel in lab/bench.py
float taps_taken = 0.0;
#define texture(sampler, uv) (taps_taken++, texture(sampler, uv))
#define textureLod(sampler, uv, level) (taps_taken++, textureLod(sampler, uv, level))
#define textureGather(sampler, uv) (taps_taken++, textureGather(sampler, uv))
#define textureGatherOffset(sampler, uv, by, channel) (taps_taken++, textureGatherOffset(sampler, uv, by, channel))
#define texelFetch(sampler, texel, level) (taps_taken++, texelFetch(sampler, texel, level))
#endif

// One texel of an unfiltered texture as large as the target, clamped to its edge.
// (llvmpipe runs textureLod twice as fast as texelFetch; GPUs do not mind.)
vec4 fetch(sampler2D source, ivec2 texel) {
    return textureLod(source, (vec2(texel) + 0.5) * target_texel, 0.0);
}
