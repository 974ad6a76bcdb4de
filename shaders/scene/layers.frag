// Depth peeling by height, in one draw from the light at half the map's size. Each channel keeps
// its least value:
//   red, green  the depths of the middle and the lowest layer: the highest surfaces under the cuts
//   blue        the thickness of the solid that the light sees, or 0 if it sees none
//   alpha       the depth of the next surface below that one, which is not the back of a solid

#include "scene/material.glsl"
#include "techniques/sweep/cut.glsl"

in float solid;

out vec4 result;

void main() {
    vec2 corner = LAYER_TEXEL * own_position(), cut = blended_cuts(corner);
    float height = height_of_depth(gl_FragCoord.z), depth = 1.0 - height, outward = round(gl_FrontFacing ? solid : -solid);
    vec2 slope = vec2(dFdx(height), dFdy(height)) / LAYER_TEXEL;
    clip_leaves();

    // How far above this triangle's plane the light sees something, in the four texels round it.
    vec4 tops = heights_round(corner), above = tops - height - slope.x * QUAD_X - slope.y * QUAD_Y;
    float near = height_error(height) + 0.25 * (texel_height(height) + abs(slope.x) + abs(slope.y));
    bool is_seen = smallest(abs(above)) < near, is_top = largest(above) < near;
    // On an edge the four show two things, and neither's thickness holds for both. Nor may any here be
    // either's, as this fragment can lie in a crack between them. Less of a step is a steep face.
    bool is_edge = largest(tops) - smallest(tops) > 2.0 * edge_height(largest(tops));
    bool is_sheet = is_edge || (is_seen && outward == 0.0);

    result.rg = mix(vec2(depth), vec2(1.0), greaterThan(vec2(height), cut));
    result.b = is_sheet ? 0.0 : outward < 0.0 ? max(dot(tops, vec4(0.25)) - height, 0.0) : 1.0;
    result.a = is_top || outward < 0.0 ? 1.0 : depth;
    if (cut.x == 0.0) result = vec4(1.0);  // llvmpipe blends even masked fragments if it finds a `discard`
}
