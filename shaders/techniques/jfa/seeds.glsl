// Finds the silhouettes: texels on the near side of a step in height.

#include "shadow/map.glsl"
#include "techniques/seed.glsl"

vec4 kernel(ivec2 texel) {
    vec2 centre = vec2(texel) + 0.5;
    vec4 occluder = occluder_at(centre);
    float height = height_at(centre);
    vec2 before = vec2(height_at(centre - vec2(1, 0)), height_at(centre - vec2(0, 1)));
    vec2 after = vec2(height_at(centre + vec2(1, 0)), height_at(centre + vec2(0, 1)));

    // A slope drops, but does not bend; the foot of a step bends, but does not drop.
    vec2 bend = abs(before + after - 2.0 * height), lowest = min(before, after);
    float behind = min(lowest.x, lowest.y);
    float step_height = min(max(bend.x, bend.y), height - behind);
    bool is_edge = occluder.b > 0.0 && step_height > edge_height(height);
    is_edge = is_edge && height <= highest_possible(centre, 1.0);
    return is_edge ? pack_seed(Seed(decode_position(occluder.rg), behind, height)) : vec4(0.0);
}
