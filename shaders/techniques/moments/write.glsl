// The mean of depth, depth², depth³ and depth⁴ over each cell, as multisampling gives the authors.

#include "techniques/moments/table.glsl"

uvec4 kernel(ivec2 texel) {
    float side = float(texel.x) < table_origin(float(COARSE)) ? float(FINE) : float(COARSE);
    vec2 first = (vec2(texel) - vec2(table_origin(side), 0.0) - 1.0) * side;
    float span = depth_span(), quads = first.y < map_size ? 0.5 * side : 1.0, i = 0.0;
    vec4 sum = vec4(0.0);
    do {
        vec2 corner = first + 1.0 + 2.0 * vec2(mod(i, quads), floor(i / quads));
        vec4 floors = floor_at(corner) + scene_floor.x * QUAD_X + scene_floor.y * QUAD_Y;
        vec4 heights = heights_round(corner);
        vec4 z = mix(depths_of(heights, floors, span), vec4(1.0), equal(heights, vec4(0.0)));
        sum += vec4(dot(z, vec4(1.0)), dot(z, z), dot(z, z * z), dot(z * z, z * z));
    } while (++i < quads * quads);
    vec4 moments = sum / (4.0 * quads * quads);
    moments.xz = 0.5 + 0.5 * moments.xz;
    return uvec4(moments * ONE + 0.5);
}
