// Sorts the tiles of the picture. One that lies on a single plane needs no work if no edge is in
// any of its cones, or if all of them are blocked. The including file defines `is_clear`.

#include "shadow/cascades/blend.glsl"
#include "shadow/pyramid/search.glsl"

const float WORK = 1.0, LIT = 0.0, DARK = -1.0 / 16.0;  // so one view's WORK outweighs the rest

uniform sampler2D plane_tiles;

// True only if no edge is in the cone of any point within `extent` texels and above `lowest`.
bool is_clear(vec2 position, float extent, float lowest);

// A bound on the radius for those points.
float tile_radius(vec2 position, float extent, float lowest) {
    float widest = min(map_size, 1.5 * widest_penumbra(position, lowest));
    return bounded_radius(position, extent + 1.0, lowest, widest);
}

vec4 kernel(ivec2 tile) {
    ivec2 first = tile * TILE, last = min(first + TILE, textureSize(gbuffer_depth, 0)) - 1;
    Receiver centre = receiver_at((first + last) / 2);
    float extent = 0.0, lowest = centre.height, nearest = centre.distance, farthest = nearest;
    vec2 facing = vec2(1.0, 0.0);  // the least and the most of the light that is above the horizon
    Receiver corners[4];
    for (int i = 0; i < 4; i++) {
        Receiver corner = corners[i] = receiver_at(first + (last - first) * ivec2(i & 1, i >> 1));
        extent = max(extent, distance(corner.position, centre.position));
        lowest = min(lowest, corner.height);
        nearest = min(nearest, corner.distance);
        farthest = max(farthest, corner.distance);
        facing = vec2(min(facing.x, above_horizon(corner)), max(facing.y, above_horizon(corner)));
    }
    bool uniform_light = centre.in_map && is_clear(centre.position, extent, lowest);
#if EDGE_ON
    uniform_light = uniform_light && !any_triangle_over(corners);
#endif
    bool unshadowed = uniform_light && is_lit(centre, centre.position) > 0.0;
    bool beyond = nearest > fade_distance || centre.position != clamp(centre.position, -extent, map_size + extent);
    bool lit = centre.depth == 0.0 || (facing.x == 1.0 && (unshadowed || beyond));

    float reach = extent + max(tile_radius(centre.position, extent, lowest), 0.0) + 1.0;
    bool inside = centre.position == clamp(centre.position, reach, map_size - reach);
    bool covered = centre.in_map && inside && in_umbra(centre, reach);
    bool dark = facing.y == 0.0 || (covered && farthest < FADE_START * fade_distance);

    float verdict = fetch(plane_tiles, tile).r == 0.0 ? WORK : lit ? LIT : dark ? DARK : WORK;
#if CASCADED && XBOX  // with no blending, a view leaves alone what it does not need
    if (!view_serves_tile(tile) || verdict == LIT) discard;
    verdict = WORK;
#endif
    return vec4(view_serves_tile(tile) ? verdict : 0.0);
}
