// One instance for each view: a rectangle over its target; or under a mask, a square point for each
// tile. A tile that is not wanted is put out of sight.

#include "gpu/masks.glsl"
#include "gpu/place.glsl"

uniform ivec2 target_size;

void main() {
    use_view(int(first_view) + gl_InstanceID);
#if MASK_TILE
    ivec2 tiles = (target_size + MASK_TILE - 1) / MASK_TILE;
    ivec2 tile = ivec2(gl_VertexID % tiles.x, gl_VertexID / tiles.x);
    // The viewport holds the last tiles whole, as a point is clipped by its centre.
    vec2 row = vec2(0.0, float(IN_ATLAS * target_size.y));
    vec2 viewport = vec2(tiles * MASK_TILE) + row * (atlas_rows - 1.0);
    vec2 uv = ((vec2(tile) + 0.5) * float(MASK_TILE) + row * atlas_row) / viewport;
    // To mask a draw, the unwanted tiles are drawn instead, in front of everything.
    bool is_drawn = is_wanted(tile) != (COVERS_TILES == 1);
    place(vec4(0.0));
    gl_Position = vec4(is_drawn ? 2.0 * uv - 1.0 : vec2(-9.0), -0.999999, 1.0);
    gl_PointSize = float(MASK_TILE);
#else
    place(vec4(2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0, 0.0, 1.0));
#endif
}
