// Marks the tiles of the picture that show one plane.

#include "frame/gbuffer.glsl"
#include "gpu/quad.glsl"

const float MAX_BEND = 1e-4;  // of the inverse depth

float nearness_at(ivec2 pixel) {
    return 1.0 / max(gbuffer_at(gbuffer_depth, pixel).r, 1e-20);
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
            vec4 depths = max(gather(gbuffer_depth, corner, gbuffer_texel), 1e-20);
            vec2 along = corner - vec2(first) - 0.5;
            vec4 plane = origin + slope.x * (along.x + QUAD_X) + slope.y * (along.y + QUAD_Y);
            off_plane = max(off_plane, abs(depths * plane - 1.0));
        }
    }
    return all(lessThan(off_plane, vec4(MAX_BEND)));
}

vec4 kernel(ivec2 tile) {
    ivec2 first = tile * TILE, last = min(first + TILE, textureSize(gbuffer_depth, 0)) - 1;
    return vec4(is_plane(first, last));
}
