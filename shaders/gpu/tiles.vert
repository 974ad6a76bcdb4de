// One quad per tile of the target. A tile whose mask is 0 shrinks to a point and draws nothing.

uniform sampler2D tile_mask;
uniform vec2 target_texel;

const vec2 CORNERS[6] =
    vec2[](vec2(0, 0), vec2(1, 0), vec2(0, 1), vec2(0, 1), vec2(1, 0), vec2(1, 1));

void main() {
    int columns = textureSize(tile_mask, 0).x;
    ivec2 tile = ivec2(gl_InstanceID % columns, gl_InstanceID / columns);
    vec2 corner = texelFetch(tile_mask, tile, 0).r > 0.0 ? CORNERS[gl_VertexID] : vec2(0.0);
    vec2 uv = (vec2(tile) + corner) * float(MASK_TILE) * target_texel;
    gl_Position = vec4(2.0 * uv - 1.0, 0.0, 1.0);
}
