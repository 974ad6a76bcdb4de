// The surface point behind a pixel, in map space, and the test of a texel against it.

#include "frame/gbuffer.glsl"
#include "shadow/map.glsl"
#include "shadow/outline.glsl"
#include "shadow/rect_reach.glsl"
#include "shadow/side.glsl"
#include "uniforms/view.glsl"

const float EDGE_ON_SLOPE = 30.0;  // two degrees from the light's rays

struct Receiver {
    vec2 position;    // in texels
    float height;
    vec2 slope;       // of its plane, in height per texel
    float bias;       // how far above that plane a blocker must be
    float least_rise; // and how far above the point itself
    vec2 sides;       // of the pixel on the surface, across and up the picture, in texels
    float footprint;  // the longer of them
    vec2 spread;      // the pixels that a penumbra spans across and up, for each texel of its radius
    float depth;      // from the camera; 0 is the background
    float distance;
    mat2 outline;     // of the light
    vec2 lean;        // of that outline
    vec2 slide;       // from its true position, if that is beyond a rectangle's maps
    float above_horizon;  // the part of the light that the surface itself does not hide
    bool in_map;
    bool faces_light;
    bool is_leaf;
};

// The point at this `depth` along a pixel's `ray`.
Receiver receiver_on(vec3 ray, float depth, vec3 normal, bool is_leaf) {
    Receiver r;
    r.depth = depth;
    r.is_leaf = is_leaf;
    vec3 offset = ray * depth;
    r.distance = length(ray) * r.depth;

    // A plane transforms by the inverse transpose.
    vec4 plane = vec4(normal, -dot(normal, offset)) * offset_from_map;
    r.faces_light = plane.z > 0.0;
    r.slope = -plane.xy / max(abs(plane.z), 1e-6 * length(plane.xy) + 1e-30);

    // A wall that is only just turned from the light's centre must not test the texels behind itself.
    vec4 projected = map_from_offset * vec4(offset, 1.0);
    bool is_edge_on = length(r.slope) > EDGE_ON_SLOPE * texel_height(projected.z / projected.w);
    float lift = max(normal_offset_texels, float(is_edge_on && !r.faces_light));
    projected += map_from_offset * vec4(normal * lift * texel_width * projected.w, 0.0);
    vec3 point = projected.xyz / projected.w;
#if SHAPED
    // No map reaches a rectangle's own plane. A point beyond its edge slides in along its surface.
    vec2 tangent = tangent_at(point.xy);
    r.slide = outline_is_square ? (within_rect_reach(tangent) - tangent) / texel_width : vec2(0.0);
    point += vec3(r.slide, dot(r.slope, r.slide));
#endif
    r.position = point.xy;
    r.height = point.z;
    r.outline = outline_at(r.position, projected.w);
#if SHAPED
    r.lean = lean_at(r.position, projected.w);
#endif
    r.above_horizon = fraction_before(r.outline, penumbra_scale * r.slope, r.faces_light ? 1.0 : -1.0);
    r.in_map = r.depth > 0.0 && projected.w > 0.0 && point.xy == clamp(point.xy, 0.0, map_size);
    r.least_rise = bias_texels * texel_height(r.height) + precision_bias(r.height);
    // The rasteriser snaps vertices to 1/256 of a texel, which shifts a steep plane. The sweep sums
    // the two slopes too, and the same sum here would stay in a register until then.
    r.bias = r.least_rise + abs(r.slope.x) / 64.0 + abs(r.slope.y) / 64.0;
    float facing = dot(normal, ray);
    vec3 along_ray = ray / (facing < 0.0 ? min(facing, -0.05) : max(facing, 0.05));
    for (int axis = 0; axis < 2; axis++) {
        vec3 on_plane = ray_from_pixel[axis] - along_ray * dot(normal, ray_from_pixel[axis]);
        vec4 moved = map_from_offset * vec4(on_plane * r.depth, 0.0);
        vec2 side = (moved.xy - point.xy * moved.w) / projected.w;
        r.sides[axis] = length(side);
        r.spread[axis] = steps_to_rim(r.outline, side);
    }
    r.footprint = max(r.sides.x, r.sides.y);
    return r;
}

Receiver receiver_at(ivec2 pixel) {
    bool is_leaf;
    float depth = gbuffer_at(gbuffer_depth, pixel).r;
    vec3 ray = pixel_ray(pixel), normal = receiving_side(pixel, ray * depth, is_leaf);
    return receiver_on(ray, depth, normal, is_leaf);
}

#if SHAPED
// The light's rim on the spoke with this `heading`, as the receiver sees it.
vec2 rim_of(Receiver r, vec2 heading) {
    vec2 point = rim(r.outline, heading);
    return point / max(1.0 + dot(r.lean, point), 0.5);
}
#else
#define rim_of(r, heading) (heading)
#endif

// What lies above this height at a texel's centre is a blocker. It must clear the receiver as well
// as the receiver's plane, or a wall would shade the floor in front of it. A surface that is turned
// from the light's centre sees only what lies under its plane, so that is no test for it.
float blocking_height(Receiver r, vec2 texel_centre) {
    float plane = r.faces_light ? r.bias + dot(r.slope, texel_centre - r.position) : 0.0;
    return max(r.height + max(plane, r.least_rise), 0.0);
}

// How far above the receiver the blocker at `position` is; 0 or less if there is none.
float blocker_rise(Receiver r, vec2 position) {
    vec2 centre = floor(position) + 0.5;
    float height = height_at(centre);
    return height > blocking_height(r, centre) ? height - r.height : 0.0;
}

// 1 if the texel at `position` lets the light pass, else 0.
float is_lit(Receiver r, vec2 position) {
    vec2 centre = floor(position) + 0.5;
    float lit = float(height_at(centre) <= blocking_height(r, centre));
    take_note(NOTE_TEST, vec3(position, lit));
    return lit;
}

// The plane through the `rises` of the four texels round a corner: its slope, and its rise `away` from there.
float fitted_rise(vec4 rises, vec2 away, out vec2 slope) {
    slope = vec2(dot(rises, QUAD_X), dot(rises, QUAD_Y));
    return dot(rises, vec4(0.25)) + dot(slope, away);
}

// Where a wall meets the receiver, the edge can be placed within a texel: the wall's plane is carried
// on from the texel that stands out the most. This gives how far above the receiver it then is, which
// is negative in front of it, or 0 if no wall decides. `excess` is each texel's height above the
// receiver's plane.
float wall_overhead(Receiver r, vec2 corner, vec4 excess) {
    float most = largest(excess), noise = r.bias - bias_texels * texel_height(r.height);
    if (!r.faces_light || most <= 0.0) return 0.0;
    vec2 outward = excess.x == most ? vec2(-1, 1) : excess.y == most ? vec2(1, 1)
                 : excess.z == most ? vec2(1, -1) : vec2(-1, -1);
    vec4 wall = heights_round(corner + outward) - r.height;
    vec2 slope;
    float rise = fitted_rise(wall, r.position - corner - outward, slope);
    vec2 steeper = slope - r.slope;
    float twist = abs(wall.x - wall.y + wall.z - wall.w), per_texel = abs(steeper.x) + abs(steeper.y);
    bool is_wall = largest(wall) > 0.0 && per_texel > 4.0 * noise && twist < 0.02 * per_texel + 0.25 * noise;

    // The excess of the wall's plane, at the receiver's four texels and at the wall's own.
    vec4 near = rise + dot(steeper, corner - r.position) + steeper.x * QUAD_X + steeper.y * QUAD_Y;
    vec4 far = near + dot(steeper, outward);
    float tolerance = per_texel / 16.0;
    // Two high texels and two beyond a drop make a plane, but no wall. Nor is it one where the light
    // sees through it, as into the joint between two stones. But it may end at the receiver's plane,
    // as the walls of a room do at its corners.
    is_wall = is_wall && smallest(far) > -noise && largest(near - max(excess, 0.0)) < tolerance;
    // Nothing else stands out, and the light sees the receiver's own plane in one of the four.
    bool is_alone = largest(excess - max(near, 0.0)) < tolerance && smallest(excess) < r.bias;

    // Within that tolerance, the receiver is on the same side of the wall as the eye that sees it.
    vec4 eye = map_from_offset[3];
    float eye_above = eye.z - (r.height + rise) * eye.w - dot(slope, eye.xy - r.position * eye.w);
    rise -= sign(eye_above) * tolerance;
    return is_wall && rise < 1.5 * per_texel && (rise > 0.0 || is_alone) ? rise : 0.0;
}

// The corner between the four texels that are nearest to the receiver, if each is `side` wide.
vec2 corner_of(Receiver r, float side) {
    return side * floor(r.position / side + 0.5);
}

// How far the receiver's plane has climbed at each of them.
vec4 climbs(Receiver r, float side) {
    vec2 toward = r.position - corner_of(r, side);
    return r.slope.x * (side * QUAD_X - toward.x) + r.slope.y * (side * QUAD_Y - toward.y);
}

// The test of their `heights`, blended as depth-compare hardware does. `rise` is that of the highest
// blocker among them.
float filtered_test(Receiver r, float side, vec4 heights, out float rise) {
    vec4 plane = r.faces_light ? r.bias + climbs(r, side) : vec4(0.0);
    vec4 lit = step(heights, max(r.height + max(plane, r.least_rise), 0.0));
    rise = largest((heights - r.height) * (1.0 - lit));
    vec2 weights = (r.position - corner_of(r, side)) / side + 0.5;
    vec2 rows = mix(lit.wx, lit.zy, weights.x);
    return mix(rows.x, rows.y, weights.y);
}

// Where the light's centre sees the receiver's own level in one of its four texels, what stands only a
// little higher is the rim of a groove, and no blocker. A thin caster covers all four, and keeps its shadow.
float groove_depth(Receiver r) {
    const float BIASES = 4.0;
    vec4 excess = heights_round(corner_of(r, 1.0)) - r.height - climbs(r, 1.0);
    return smallest(excess) < r.bias ? BIASES * bias_texels * texel_height(r.height) : 0.0;
}

// A point that has slid in a room's corner has passed into the next wall, if its true position lies in front of
// that wall's plane. It is then put on that wall. One that was behind the wall all along stays in its shadow.
void turn_the_corner(inout Receiver r) {
    vec2 corner = corner_of(r, 1.0), slope;
    float rise = fitted_rise(heights_round(corner) - r.height, r.position - corner, slope);
    vec2 beside = corner + 0.5 + 2.0 * sign(r.slide);  // the step at a silhouette makes a plane too, but a short one
    bool is_wall = abs(height_at(beside) - r.height - rise - dot(slope, beside - r.position)) < 0.1 * length(slope);
    if (is_wall && rise > 0.0 && rise < dot(slope - r.slope, r.slide)) r.height += rise, r.slope = slope;
}

float hard_test(Receiver r, out float rise) {
    vec2 corner = corner_of(r, 1.0);
    vec4 heights = heights_round(corner);
    float lit = filtered_test(r, 1.0, heights, rise);
    float wall = wall_overhead(r, corner, heights - r.height - climbs(r, 1.0));
    rise = wall != 0.0 ? max(wall, 0.0) : rise;
    return wall != 0.0 ? float(wall < 0.0) : lit;
}

float hard_shadow(Receiver r) {
    float rise;
    return hard_test(r, rise);
}

const float FADE_START = 0.85;  // of the fade distance

// 0 where shadows are whole, rising to 1 where they end.
float fade(Receiver r) {
    return smoothstep(FADE_START * fade_distance, fade_distance, r.distance);
}

float widest_penumbra(Receiver r) {
    return min(widest_penumbra(r.position, r.height), map_size);
}
