// What each tile of the picture shows: whether it is one plane; whether it may keep the last frame's
// shadow; and its least and greatest depth, where the background counts as 0.

#include "frame/gbuffer.glsl"
#include "gpu/quad.glsl"
#include "history/movers.glsl"
#include "history/past.glsl"

uniform sampler2D steadied;

const float MAX_BEND = 1e-4;  // of the inverse depth
const float MOST_STEP = 0.25;  // of visibility between two pixels; a sharper edge would blur as it is carried
const float SMOOTH_STEP = 0.03;  // and a tile with more than this has its turn twice as often
const int TURN_TILES = 4;     // across a block of tiles that have their turn together, as the filter ends at its sides

float nearness_at(ivec2 pixel) {
    return 1.0 / max(gbuffer_at(gbuffer_depth, pixel).r, 1e-20);
}

// Whether its turn has not come, its shadow has no sharp edge, and nothing that moves can shade it
// between these depths.
bool may_be_kept(ivec2 tile, float steepest, float nearest, float farthest) {
    vec3 ray = pixel_ray(tile * TILE + TILE / 2);
    float extent = 0.5 * length(ray) * (farthest - nearest) + float(TILE) * pixel_width * farthest;
    // Blocks that have the shorter wait and the same turn make a column, which has no sides above or below.
    ivec2 block = tile / TURN_TILES;
    float turn = float(block.x + block.y * TURNS / 2), wait = float(steepest < SMOOTH_STEP ? TURNS : TURNS / 2);
    bool is_due = tile_turn < 0.0 || mod(turn - tile_turn, wait) == 0.0 || steepest >= MOST_STEP;
    return !is_due && !is_under_a_mover(ray * 0.5 * (nearest + farthest), extent);
}

// Inverse depth is linear across a plane on screen. The background counts as one.
vec4 kernel(ivec2 tile) {
    ivec2 first = tile * TILE, last = min(first + TILE, textureSize(gbuffer_depth, 0)) - 1;
    float origin = nearness_at(first);
    vec2 ends = vec2(nearness_at(ivec2(last.x, first.y)), nearness_at(ivec2(first.x, last.y)));
    vec2 slope = (ends - origin) / vec2(max(last - first, 1));
    vec4 off_plane = vec4(0.0), trust = vec4(1.0), nearest = vec4(1e30), farthest = vec4(0.0);
    vec4 steps = vec4(0.0);
    vec2 moved = past_of((first + last) / 2).uv - (vec2((first + last) / 2) + 0.5) * gbuffer_texel;
    for (int i = 0; i < TILE * TILE / 4; i++) {
        vec2 corner = vec2(min(first + 2 * ivec2(i % (TILE / 2), i / (TILE / 2)) + 1, last));
        vec2 along = corner - vec2(first) - 0.5;
        vec4 depths = gather(gbuffer_depth, corner, gbuffer_texel);
        vec4 plane = origin + slope.x * (along.x + QUAD_X) + slope.y * (along.y + QUAD_Y);
        off_plane = max(off_plane, abs(max(depths, 1e-20) * plane - 1.0));
        nearest = min(nearest, depths), farthest = max(farthest, depths);
#if REUSES
        trust = min(trust, textureGather(motion, corner * gbuffer_texel, 2));
        vec4 was = textureGather(steadied, corner * gbuffer_texel + moved);
        steps = max(steps, abs(was - was.yzwx));
#endif
    }
    vec2 range = vec2(smallest(nearest), largest(farthest));
    bool is_unchanged = REUSES == 1 && smallest(trust) > 0.0 && may_be_kept(tile, largest(steps), range.x, range.y);
    return vec4(largest(off_plane) < MAX_BEND, is_unchanged, range);
}
