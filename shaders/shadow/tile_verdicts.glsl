// Sorts the tiles of the picture. One needs no work if all of its cones are blocked; if it is one plane,
// and no edge is in any of them; or if it is as in the last frame. The including file defines `is_clear`.

#include "shadow/cascades/wide_cones.glsl"
#include "shadow/pyramid/search.glsl"
#if EDGE_ON
#include "techniques/sweep/edge_on.glsl"
#endif

const float WORK = 1.0, LIT = 0.0, SETTLED = -1.0 / 16.0;  // so one view's WORK outweighs the rest

uniform sampler2D tile_shapes;

// True only if no edge is in the cone of any point within `extent` texels and above `lowest`.
bool is_clear(vec2 position, float extent, float lowest);

// A bound on the radius for those points.
float tile_radius(vec2 position, float extent, float lowest) {
    float widest = min(map_size, 1.5 * widest_penumbra(position, lowest));
    return bounded_radius(position, extent + 1.0, lowest, widest);
}

// Whether all that lies between two depths in the tile is in umbra, whatever its shape.
bool is_all_covered(ivec2 first, ivec2 last, vec2 depths) {
    vec3 low = vec3(1e30), high = -low;
    bool is_shaded = depths.x > 0.0 && length(pixel_ray(first)) * depths.y < 0.9 * FADE_START * fade_distance;
    for (int i = 0; i < 8; i++) {
        vec3 ray = pixel_ray(first + (last - first) * ivec2(i & 1, (i >> 1) & 1));
        vec4 corner = map_from_offset * vec4(ray * depths[i >> 2], 1.0);
        low = min(low, corner.xyz / corner.w), high = max(high, corner.xyz / corner.w);
        is_shaded = is_shaded && corner.w > 0.0;
    }
    Receiver top;  // a level lid on their box
    top.position = 0.5 * (low.xy + high.xy), top.height = high.z, top.slope = vec2(0.0);
    top.bias = (bias_texels + normal_offset_texels) * texel_height(high.z) + precision_bias(high.z);
    float extent = 0.5 * distance(low.xy, high.xy) + normal_offset_texels + 1.0;
    float radius = max(tile_radius(top.position, extent, low.z), 0.0), reach = extent + radius;
    return is_shaded && top.position == clamp(top.position, reach, map_size - reach) && in_umbra(top, radius, extent);
}

vec4 kernel(ivec2 tile) {
    ivec2 first = tile * TILE, last = min(first + TILE, textureSize(gbuffer_depth, 0)) - 1;
    vec4 shape = fetch(tile_shapes, tile);
    int holder = holder_at((first + last) / 2);  // it answers for the finer views
    bool is_own = view_index == holder || (view_index < holder && view_serves_tile(tile));
    Receiver centre = receiver_at((first + last) / 2);
    float extent = 0.0, lowest = centre.height, nearest = centre.distance;
    vec2 facing = vec2(1.0, 0.0);  // the least and the most of the light that is above the horizon
#if EDGE_ON
    Sightings triangles = Sightings(uvec4(0u), uvec2(0u));
#endif
    for (int i = 0; i < 4; i++) {
        Receiver corner = receiver_at(first + (last - first) * ivec2(i & 1, i >> 1));
        extent = max(extent, distance(corner.position, centre.position));
        lowest = min(lowest, corner.height);
        nearest = min(nearest, corner.distance);
        facing = vec2(min(facing.x, corner.above_horizon), max(facing.y, corner.above_horizon));
#if EDGE_ON
        add_sightings(triangles, corner);
#endif
    }
    bool uniform_light = centre.in_map && is_clear(centre.position, extent, lowest);
#if EDGE_ON
    uniform_light = uniform_light && !any_triangle_over(triangles);
#endif
    bool unshadowed = uniform_light && is_lit(centre, centre.position) > 0.0;
    bool beyond = nearest > fade_distance || centre.position != clamp(centre.position, -extent, map_size + extent);
    bool lit = centre.depth == 0.0 || (facing.x == 1.0 && (unshadowed || beyond));

    bool is_plane = shape.x > 0.0, is_unchanged = shape.y > 0.0;
    bool dark = (is_plane && facing.y == 0.0) || is_all_covered(first, last, shape.zw);
    float verdict = is_plane && lit ? LIT : dark || is_unchanged ? SETTLED : WORK;
#if CASCADED && XBOX  // with no blending, a view leaves alone what it does not need
    if (!is_own || verdict == LIT) discard;
    verdict = WORK;
#endif
    return vec4(is_own ? verdict : 0.0);
}
