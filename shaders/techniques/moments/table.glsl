// What the tables of moments hold. A fine one and a coarse one lie side by side.

#include "shadow/pyramid/search.glsl"

// Sums wrap round at 2³², which does no harm while that of any one box fits. So a box is at most
// 64 cells wide, and each cell has 20 bits.
const float WIDEST_BOX = 62.0, ONE = 1048575.0;

// Moments need depths that fill −1 to 1. These run from the highest edge down to the scene's floor,
// and are measured from that floor, so that level ground has one depth.
float depth_span() {
    float highest = largest(cells_round(vec2(0.0), cell_side(1e6), 0.0));
    vec3 middle = vec3(vec2(0.5 * map_size), 1.0), gap = scene_ceiling - scene_floor;
    float lowest = dot(scene_floor, middle) - dot(abs(scene_floor.xy), middle.xy);
    return max(min(highest - lowest, dot(gap, middle) + dot(abs(gap.xy), middle.xy)), 1e-9);
}

vec4 depths_of(vec4 heights, vec4 floors, float span) {
    return clamp(1.0 - 2.0 * (heights - floors) / span, -1.0, 1.0);
}

float floor_at(vec2 position) {
    return dot(scene_floor, vec3(position, 1.0));
}

// The column before the table's first cell.
float table_origin(float cell) {
    return cell == float(FINE) ? 0.0 : ceil(map_size / float(FINE)) + 1.0;
}
