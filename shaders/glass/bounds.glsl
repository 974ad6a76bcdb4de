// The same bounds, of all the glass whose penumbra can fall in each cell.

#include "shadow/map.glsl"

uniform sampler2D glass_cells;

const float MOST_CELLS = 16.0;  // each way; a wider penumbra takes a wider cascade

vec4 kernel(ivec2 cell) {
    float side = float(CELL);
    vec2 centre = (vec2(cell) + 0.5) * side, bounds = vec2(0.0, 1.0);
    float ground = max(dot(scene_floor, vec3(centre, 1.0)) - side * length(scene_floor.xy), 0.0);
    int reach = int(min(widest_penumbra(centre, ground) / side + 1.0, MOST_CELLS));
    for (int y = -reach; y <= reach; y++) {
        for (int x = -reach; x <= reach; x++) {
            vec2 there = fetch(glass_cells, cell + ivec2(x, y)).xy;
            float gap = side * length(max(abs(vec2(x, y)) - 1.0, 0.0));
            bool reaches = there.x > 0.0 && gap <= penumbra_scale * max(there.x - ground, 0.0);
            if (reaches) bounds = vec2(max(bounds.x, there.x), min(bounds.y, there.y));
        }
    }
    return vec4(bounds, 0.0, 0.0);
}
