// Interleaved sampling: the pixels of each 3x3 block take different samples, which a later pass
// gathers.

// The pixel's place in its block, 0 to 8. Each row and column of a block spans the range, and has
// each remainder by 3 once.
float interleave_index(ivec2 pixel) {
    vec2 p = mod(vec2(pixel) + 0.5, 3.0) - 0.5;
    return 3.0 * mod(p.x + p.y, 3.0) + mod(p.x + 2.0 * p.y, 3.0);
}

// Its place among the 1, 3 or 9 that share.
float interleave_index(ivec2 pixel, float block) {
    return mod(interleave_index(pixel) + 0.5, block) - 0.5;
}

// The axes along which to gather travel in the last two bits of the pixel's inverse depth.
float with_shared_axes(float nearness, vec2 axes) {
    int bits = int(axes.x + 2.0 * axes.y);
    return intBitsToFloat((floatBitsToInt(nearness) & ~3) | bits);
}

vec2 shared_axes_in(float nearness) {
    int bits = floatBitsToInt(nearness);
    return vec2(bits & 1, (bits >> 1) & 1);
}
