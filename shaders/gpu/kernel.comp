// Runs a kernel as a compute shader.

#include "gpu/masks.glsl"
#include "gpu/use_view.glsl"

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

uniform int first_group;  // across the target; those to its left are cropped away
uniform int view_count;

void store(ivec2 texel) {
    if (any(greaterThanEqual(texel, target_size))) return;
    ivec2 stored = texel + ivec2(0, IN_ATLAS * int(atlas_row) * target_size.y);
#if ADDITIVE_CHANNELS
    imageStore(target_image, stored, imageLoad(target_image, stored) + kernel(texel));
#else
    imageStore(target_image, stored, kernel(texel));
#endif
}

void run_group(ivec2 group) {
#if MASK_TILE
    // One workgroup walks one tile, or leaves at once.
    const int SIDE = MASK_TILE / WORKGROUP;
    int block = 0, blocks = is_wanted(group) ? SIDE * SIDE : 0;
    do {  // shadow/resolve.glsl says why this is no `for`
        ivec2 corner = group * MASK_TILE + ivec2(block % SIDE, block / SIDE) * WORKGROUP;
        if (blocks > 0) store(corner + ivec2(gl_LocalInvocationID.xy));
    } while (++block < blocks);
#else
    store(group * WORKGROUP + ivec2(gl_LocalInvocationID.xy));
#endif
}

// Views that add up in one target take turns in one workgroup. Others have their own, along z.
void main() {
    int view = int(gl_WorkGroupID.z);
    do {
        use_view(PER_VIEW == 1 ? int(first_view) + view : 0);
        run_group(ivec2(gl_WorkGroupID.xy) + ivec2(first_group, 0));
    } while (ADDITIVE_CHANNELS > 0 && ++view < view_count);
}
