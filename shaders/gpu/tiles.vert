// One square point for each tile of the target. A tile whose mask is 0 is put out of sight.

uniform sampler2D tile_mask;
uniform vec2 target_texel;

void main() {
    int columns = textureSize(tile_mask, 0).x;
    ivec2 tile = ivec2(gl_VertexID % columns, gl_VertexID / columns);
    // A point is clipped by its centre, so that of a partial tile is kept inside the target.
    vec2 uv = min((vec2(tile) + 0.5) * float(MASK_TILE) * target_texel, 1.0 - target_texel);
    bool wanted = texelFetch(tile_mask, tile, 0).r > 0.0;
    gl_Position = vec4(wanted ? 2.0 * uv - 1.0 : vec2(-9.0), 0.0, 1.0);
    gl_PointSize = float(MASK_TILE);
}
