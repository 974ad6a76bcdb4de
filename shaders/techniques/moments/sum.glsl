// One pass of a running sum: each cell adds those that lie whole strides before it.

uniform usampler2D partial_sums;
uniform ivec2 stride;

uvec4 kernel(ivec2 texel) {
    uvec4 sum = uvec4(0u);
    for (int i = 0; i < RADIX; i++) {
        ivec2 there = texel - i * stride;
        uvec4 term = textureLod(partial_sums, clamped_uv(there), 0.0);
        if (min(there.x, there.y) >= 0) sum += term;
    }
    return sum;
}
