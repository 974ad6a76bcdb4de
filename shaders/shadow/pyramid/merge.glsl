// The bounds of a square of `side`² texels of bounds, from its `first` one on. Like a seed, a texel
// has its least height in blue and its greatest in alpha.

vec2 merged(sampler2D bounds, vec2 first, float side) {
    vec2 texel = 1.0 / view_size(bounds), result = vec2(0.0, 1.0);
    for (float y = 0.5; y < side; y++) {
        for (float x = 0.5; x < side; x++) {
            vec2 there = textureLod(bounds, in_atlas((first + vec2(x, y)) * texel, 0.5 * texel.y), 0.0).ab;
            result = vec2(max(result.x, there.x), min(result.y, there.y));
        }
    }
    return result;
}
