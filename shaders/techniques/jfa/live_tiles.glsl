// Marks the tiles that some penumbra can touch. `jfa` floods only those.

#include "shadow/map.glsl"
#include "techniques/seed.glsl"

uniform sampler2D edge_tiles;
uniform int reach;  // of the flood, in texels

vec4 kernel(ivec2 tile) {
    int range = (reach + CELL - 1) / CELL;
    // No receiver in this tile lies below the scene's floor.
    vec2 centre = (vec2(tile) + 0.5) * float(CELL);
    float tilt = float(CELL) * length(scene_floor.xy);
    float lowest = max(dot(scene_floor, vec3(centre, 1.0)) - tilt, 0.0);
    bool live = false;
    for (int y = -range; y <= range; y++) {
        for (int x = -range; x <= range; x++) {
            Seed seed = unpack_seed(fetch(edge_tiles, tile + ivec2(x, y)));
            float gap = length(max(abs(vec2(x, y)) - 1.0, 0.0)) * float(CELL);
            live = live || (exists(seed) && gap <= penumbra_scale * (seed.height - lowest));
        }
    }
    return vec4(live);
}
