// The mask of the tiles that tile_verdicts.glsl found dark.

uniform sampler2D shadow_tiles;

vec4 kernel(ivec2 tile) {
    return vec4(fetch(shadow_tiles, tile).r < 0.0);
}
