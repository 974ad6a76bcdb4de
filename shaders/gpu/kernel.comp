// Runs a kernel as a compute shader.

#include "gpu/masks.glsl"

const int WORKGROUP = 8;
layout(local_size_x = 8, local_size_y = 8) in;

#if ADDITIVE_CHANNELS == 1
layout(binding = 0, r32f) uniform image2D target_image;
#elif ADDITIVE_CHANNELS == 2
layout(binding = 0, rg32f) uniform image2D target_image;
#elif ADDITIVE_CHANNELS == 4
layout(binding = 0, rgba32f) uniform image2D target_image;
#elif UINT_TARGET
layout(binding = 0) writeonly uniform uimage2D target_image;
#else
layout(binding = 0) writeonly uniform image2D target_image;
#endif

void store(ivec2 texel) {
    if (any(greaterThanEqual(texel, target_size))) return;
#if ADDITIVE_CHANNELS
    imageStore(target_image, texel, imageLoad(target_image, texel) + kernel(texel));
#else
    imageStore(target_image, texel, kernel(texel));
#endif
}

void main() {
#if MASK_TILE
    // One workgroup walks one tile, or leaves at once.
    const int SIDE = MASK_TILE / WORKGROUP;
    ivec2 tile = ivec2(gl_WorkGroupID.xy);
    int block = 0, blocks = is_wanted(tile) ? SIDE * SIDE : 0;
    do {  // shadow/resolve.glsl says why this is no `for`
        ivec2 corner = tile * MASK_TILE + ivec2(block % SIDE, block / SIDE) * WORKGROUP;
        if (blocks > 0) store(corner + ivec2(gl_LocalInvocationID.xy));
    } while (++block < blocks);
#else
    store(ivec2(gl_GlobalInvocationID.xy));
#endif
}
