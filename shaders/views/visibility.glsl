// The fraction of the light that each point sees, as a grey level with no gamma.

#include "frame/tile_borders.glsl"

uniform sampler2D visibility;

vec4 kernel(ivec2 pixel) {
    float x = (float(pixel.x) + 0.5) * target_texel.x;
    return with_tile_borders(fetch(visibility, pixel).rrr, x, target_texel.x);
}
