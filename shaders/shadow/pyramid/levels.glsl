// Every level in one texture. One of n² cells starts at column n; its greatest heights start at
// row 0, and its least at row pyramid_side.

#include "shadow/pyramid/merge.glsl"
#include "uniforms/map.glsl"

uniform sampler2D seeds, coarse_bounds;

vec4 kernel(ivec2 texel) {
    float cells = exp2(floor(log2(float(texel.x) + 0.5))), span = round(pyramid_side / cells);
    vec2 cell = vec2(float(texel.x) - round(cells), mod(float(texel.y) + 0.5, pyramid_side) - 0.5);
    if (cell.y > cells - 0.5 || texel.x == 0) span = 0.0;  // unused
    vec2 fine = merged(seeds, cell * span, span < 8.0 ? span : 0.0);
    vec2 coarse = merged(coarse_bounds, cell * span / 8.0, span < 8.0 ? 0.0 : span / 8.0);
    vec2 bounds = span < 8.0 ? fine : coarse;
    return vec4(float(texel.y) < pyramid_side ? bounds.x : bounds.y);
}
