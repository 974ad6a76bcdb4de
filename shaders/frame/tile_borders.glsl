// The overlay of Xbox mode: a line wherever one EDRAM tile ends and the next begins.

#include "uniforms/look.glsl"

// `x` runs from 0 to 1 across the tiled target, and `pixel` is one pixel of it.
vec4 with_tile_borders(vec3 color, float x, float pixel) {
    bool past_first = tile_fraction > 0.0 && x > tile_fraction && x < 1.0;
    bool on_border = past_first && mod(x, tile_fraction) < 2.0 * pixel;
    return vec4(on_border ? vec3(1.0, 0.55, 0.0) : color, 1.0);
}
