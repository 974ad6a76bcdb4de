// Interleaved sampling: the pixels of each 3x3 block take different samples, which a later pass
// gathers.

const int BLOCK_PIXELS = 9;

// The pixel's place in its block, 0 to 8. Each row and column of a block spans the range.
float interleave_index(ivec2 pixel) {
    vec2 p = mod(vec2(pixel) + 0.5, 3.0) - 0.5;
    return 3.0 * mod(p.x + p.y, 3.0) + mod(p.x + 2.0 * p.y, 3.0);
}
