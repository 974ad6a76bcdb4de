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

uniform ivec2 first_group;  // those before it are cropped away
uniform int view_count;

void store(ivec2 texel) {
    if (any(greaterThanEqual(texel, target_size))) return;
    ivec2 stored = texel + ivec2(0, IN_ATLAS * int(atlas_row) * target_size.y);
#if ADDITIVE_CHANNELS
    vec4 own = kernel(texel);  // first, or the sum so far would hold registers all through it
    imageStore(target_image, stored, imageLoad(target_image, stored) + own);
#else
    imageStore(target_image, stored, kernel(texel));
#endif
}

// Views that add up in one target take turns in one workgroup. Others have their own, along z.
void main() {
    ivec2 corner = (ivec2(gl_WorkGroupID.xy) + first_group) * WORKGROUP;
    ivec2 texel = corner + ivec2(gl_LocalInvocationID.xy);
    int view = int(gl_WorkGroupID.z);
    do {
        use_view(PER_VIEW == 1 ? int(first_view) + view : 0);
        if (is_wanted(corner / max(MASK_TILE, 1))) store(texel);
    } while (ADDITIVE_CHANNELS > 0 && ++view < view_count);
}
