// Marks the tiles of the picture that need a technique's work. The rest are background, or lie on
// one fully lit plane with no edge in any of their cones. The including file defines `is_clear`.

#include "shadow/cascades/blend.glsl"
#include "shadow/receiver.glsl"

uniform sampler2D plane_tiles;

// True only if no edge is in the cone of any point within `extent` texels and above `lowest`.
bool is_clear(vec2 position, float extent, float lowest);

vec4 kernel(ivec2 tile) {
    ivec2 first = tile * TILE, last = min(first + TILE, textureSize(gbuffer_depth, 0)) - 1;
    Receiver centre = receiver_at((first + last) / 2);
    float extent = 0.0, lowest = centre.height, nearest = centre.distance, facing = 1.0;
    for (int i = 0; i < 4; i++) {
        Receiver corner = receiver_at(first + (last - first) * ivec2(i & 1, i >> 1));
        extent = max(extent, distance(corner.position, centre.position));
        lowest = min(lowest, corner.height);
        nearest = min(nearest, corner.distance);
        facing = min(facing, above_horizon(corner));
    }
    bool uniform_light = centre.in_map && is_clear(centre.position, extent, lowest);
    bool unshadowed = uniform_light && is_lit(centre, centre.position) > 0.0;
    bool lit = centre.depth == 0.0 || (facing == 1.0 && (unshadowed || nearest > fade_distance));
    return vec4(view_serves_tile(tile) && !(lit && fetch(plane_tiles, tile).r > 0.0));
}
