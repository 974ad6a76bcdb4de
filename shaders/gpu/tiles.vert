// One square point for each tile of the target. One that is not wanted is put out of sight.

#include "gpu/masks.glsl"

uniform ivec2 target_size;

void main() {
    ivec2 tiles = (target_size + MASK_TILE - 1) / MASK_TILE;  // the viewport holds them whole
    ivec2 tile = ivec2(gl_VertexID % tiles.x, gl_VertexID / tiles.x);
    vec2 uv = (vec2(tile) + 0.5) / vec2(tiles);
#ifdef COVERS  // the other tiles are drawn instead, in front of everything
    gl_Position = vec4(is_wanted(tile) ? vec2(-9.0) : 2.0 * uv - 1.0, -0.999999, 1.0);
#else
    gl_Position = vec4(is_wanted(tile) ? 2.0 * uv - 1.0 : vec2(-9.0), 0.0, 1.0);
#endif
    gl_PointSize = float(MASK_TILE);
}
