// Runs a kernel as a compute shader.

const int WORKGROUP = 8;
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly uniform image2D target_image;
uniform sampler2D tile_mask;

void store(ivec2 texel) {
    if (all(lessThan(texel, target_size))) imageStore(target_image, texel, kernel(texel));
}

void main() {
#if MASK_TILE
    // One workgroup walks one tile, or leaves at once.
    const int SIDE = MASK_TILE / WORKGROUP;
    ivec2 tile = ivec2(gl_WorkGroupID.xy);
    int block = 0, blocks = texelFetch(tile_mask, tile, 0).r > 0.0 ? SIDE * SIDE : 0;
    do {  // techniques/resolve.glsl says why this is no `for`
        ivec2 corner = tile * MASK_TILE + ivec2(block % SIDE, block / SIDE) * WORKGROUP;
        if (blocks > 0) store(corner + ivec2(gl_LocalInvocationID.xy));
    } while (++block < blocks);
#else
    store(ivec2(gl_GlobalInvocationID.xy));
#endif
}
