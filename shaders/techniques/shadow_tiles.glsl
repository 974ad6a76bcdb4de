// Marks the tiles of the picture that need the sweep. The rest are background, or lie on one
// fully lit plane with no edge in any of their cones.

#include "techniques/cone.glsl"
#include "techniques/receiver.glsl"

uniform float sure_reach;  // in texels: within it, the flood has passed over no seed

const float MAX_BEND = 1e-4;  // of the inverse depth

float nearness_at(ivec2 pixel) {
    return 1.0 / max(surface_at(surface_depth, pixel).r, 1e-20);
}

// Inverse depth is linear across a plane on screen. The background counts as one.
bool is_plane(ivec2 first, ivec2 last) {
    float origin = nearness_at(first);
    vec2 ends = vec2(nearness_at(ivec2(last.x, first.y)), nearness_at(ivec2(first.x, last.y)));
    vec2 slope = (ends - origin) / vec2(max(last - first, 1));
    vec4 off_plane = vec4(0.0);
    for (int y = 0; y < TILE; y += 2) {
        for (int x = 0; x < TILE; x += 2) {
            vec2 corner = vec2(min(first + ivec2(x, y) + 1, last));
            vec4 depths = max(textureGather(surface_depth, corner * surface_texel), 1e-20);
            vec2 along = corner - vec2(first) - 0.5;
            vec4 plane = origin + slope.x * (along.x + QUAD_X) + slope.y * (along.y + QUAD_Y);
            off_plane = max(off_plane, abs(depths * plane - 1.0));
        }
    }
    return all(lessThan(off_plane, vec4(MAX_BEND)));
}

vec4 kernel(ivec2 tile) {
    ivec2 first = tile * TILE, last = min(first + TILE, textureSize(surface_depth, 0)) - 1;
    Receiver centre = receiver_at((first + last) / 2);
    float extent = 0.0, lowest = centre.height, nearest = centre.distance, facing = 1.0;
    for (int i = 0; i < 4; i++) {
        Receiver corner = receiver_at(first + (last - first) * ivec2(i & 1, i >> 1));
        extent = max(extent, distance(corner.position, centre.position));
        lowest = min(lowest, corner.height);
        nearest = min(nearest, corner.distance);
        facing = min(facing, above_horizon(corner));
    }
    // The seed was chosen for the middle of a cell, so another may be a cell's width closer.
    extent += 1.5 * float(CELL);
    Seed seed = cone_seed(centre.position);
    float radius = penumbra_scale * (seed.height - lowest);
    bool no_edge = !exists(seed) || gap_to(seed, centre.position) > extent + max(radius, 0.0);
    bool uniform_light = centre.in_map && no_edge && extent < sure_reach;
    bool unshadowed = uniform_light && passes(centre, centre.position) > 0.0;
    bool lit = centre.depth == 0.0 || (facing == 1.0 && (unshadowed || nearest > fade_distance));
    return vec4(!(lit && is_plane(first, last)));
}
