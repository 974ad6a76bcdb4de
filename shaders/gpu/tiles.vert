// One square point for each tile of the target. One that is not wanted is put out of sight.

#include "gpu/masks.glsl"

uniform ivec2 target_size;
uniform vec2 target_texel;

void main() {
    int columns = (target_size.x + MASK_TILE - 1) / MASK_TILE;
    ivec2 tile = ivec2(gl_VertexID % columns, gl_VertexID / columns);
    // A point is clipped by its centre, so that of a partial tile is kept inside the target.
    vec2 uv = min((vec2(tile) + 0.5) * float(MASK_TILE) * target_texel, 1.0 - target_texel);
    gl_Position = vec4(is_wanted(tile) ? 2.0 * uv - 1.0 : vec2(-9.0), 0.0, 1.0);
    gl_PointSize = float(MASK_TILE);
}
