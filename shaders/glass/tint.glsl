// How much of each colour the glass takes from the light that opaque blockers leave.
//
// A search sorts the glass round about into up to three groups by height. A ray toward a point of the
// light then crosses each group at a known place, so each pane gets the penumbra of its own height.

#include "glass/maps.glsl"
#include "shadow/cascades/blend.glsl"
#include "shadow/cascades/choice.glsl"
#include "shadow/interleaving.glsl"
#include "shadow/receiver.glsl"

uniform sampler2D glass_bounds;

const float SEARCH_TAPS = 16.0, MOST_RAYS = 64.0, MOST_TAPS = 4.0;
const float LEAST_RADIUS = 1.3;    // in texels; it hides those of the glass
const float GROUP_RATIO = 1.2;     // between the rises of two groups, at least

// Glass cannot give an opaque surface acne, so the bias and the normal offset are taken back. The texel of a
// pane that lies close over a slanting receiver may be lower than the receiver itself, so the least rise grows.
Receiver under_glass(Receiver r) {
    float texel = texel_height(r.height);
    r.bias -= bias_texels * texel + normal_offset_texels * length(vec3(r.slope, texel));
    r.least_rise += 4.0 * min(length(r.slope), 4.0 * texel);
    return r;
}

// How far above the receiver each pane is, and no less than the least rise; 0 for one that is not above it.
vec4 rises_of(Receiver r, vec2 position, mat4 panes) {
    vec4 heights = heights_of(panes), rises = heights - r.height;
    float plane = r.bias + dot(r.slope, pane_texel_centre(position) - r.position);
    return max(rises, r.least_rise) * step(r.faces_light ? max(plane, -r.least_rise) : r.least_rise, rises) * sign(heights);
}

// A new group goes in front, so the empty ones, which are 0, come last.
vec3 joined(vec3 groups, float rise) {
    vec3 ratios = max(groups, rise) / max(min(groups, rise), 1e-30);
    bool is_new = rise > 0.0 && groups.z == 0.0 && min(ratios.x, ratios.y) > GROUP_RATIO;
    return is_new ? vec3(rise, groups.xy) : groups;
}

vec3 find_groups(Receiver r, vec2 bounds, vec2 heading) {
    vec3 groups = vec3(0.0);
    float radius = penumbra_scale * (bounds.x - r.height) + LEAST_RADIUS;
    for (float i = bounds.x > 0.0 && radius > 0.0 ? 0.0 : SEARCH_TAPS; i < SEARCH_TAPS; i++) {
        vec2 position = r.position + rim_of(r, heading) * radius * i / (SEARCH_TAPS - 1.0);
        vec4 rises = rises_of(r, position, panes_at(position));
        groups = joined(joined(joined(joined(groups, rises.x), rises.y), rises.z), rises.w);
        heading = rotated(heading, GOLDEN_TURN);
    }
    // The taps may all miss a pane that has only just entered the cone.
    return bounds.x > 0.0 ? joined(joined(groups, bounds.x - r.height), bounds.y - r.height) : groups;
}

// 1 for each of these rises that lies nearer to the group's own than to any other's.
vec4 belong(vec4 rises, float own, vec3 groups) {
    vec4 gaps = abs(rises - own), least = min(abs(rises - groups.x), abs(rises - groups.y));
    if (groups.y == 0.0) least = gaps;
    if (groups.z > 0.0) least = min(least, abs(rises - groups.z));
    return step(gaps, least) * sign(rises);
}

// Of the rises that are above 0, the nearest to this one; or itself, if there is none.
float nearest_of(vec4 rises, float rise) {
    vec4 gaps = mix(vec4(1e30), abs(rises - rise), greaterThan(rises, vec4(0.0)));
    return largest(rises) > 0.0 ? largest(rises * step(gaps, vec4(smallest(gaps)))) : rise;
}

// Where the ray toward this `point` of the light is, when it has risen so far.
vec2 ray_at(Receiver r, vec2 point, float rise) {
    return r.position + point * length(vec2(penumbra_scale * rise, LEAST_RADIUS));
}

// What a group's panes pass of that ray, and in alpha the rise at which it meets them, or 0.
// Each tap is made at the height that the last one found, until that holds. A slanting pane spans several
// groups. All of them follow it to the same place, so just one counts it.
vec4 crossing_of(Receiver r, vec2 point, float own, vec3 groups) {
    vec4 crossing;
    float taps = 0.0, rise, next = own;
    do {
        rise = next;
        vec2 position = ray_at(r, point, rise);
        mat4 panes = panes_at(position);
        vec4 rises = rises_of(r, position, panes);
        // From another group's height, only the pane that led there can lead back.
        float reach = belong(vec4(rise), own, groups).x > 0.0 ? 1e30 : 0.5 * abs(rise - own);
        vec4 chosen = belong(rises, own, groups) * step(abs(rises - rise), vec4(reach));
        next = nearest_of(largest(chosen) > 0.0 ? chosen * rises : rises, rise);
        crossing = vec4(product_of(panes, bvec4(chosen)), largest(chosen) * next);
    } while (++taps < MOST_TAPS && penumbra_scale * abs(next - rise) > 0.5);
    return crossing;
}

// What that ray gets through all the glass, and in alpha how much it counts.
vec4 along_ray(Receiver r, vec2 point, vec3 groups) {
    vec4 ray = vec4(1.0);
    int group = 0;
    do {
        vec4 crossing = crossing_of(r, point, groups[group], groups);
        ray.rgb *= crossing.rgb;
        // A window's frame has already been counted as visibility, and must not whiten its edge.
        float rise = crossing.a > 0.0 ? crossing.a : groups[group];
        float frame = blocker_rise(r, ray_at(r, point, rise)) / rise;
        if (frame > 0.6 && frame < 2.5) ray.a = min(ray.a, crossing.a > 0.0 ? 0.1 : 1e-3);
    } while (++group < 3 && groups[min(group, 2)] > 0.0);
    bool is_above = penumbra_scale * dot(r.slope, point) <= (r.faces_light ? 1.0 : -1.0);
    return vec4(ray.rgb, is_above ? ray.a : 1e-4);
}

// A pixel is given its view for the opaque blockers alone. The cone of a higher pane may need a wider one.
void use_view_of_glass(ivec2 pixel) {
#if FINER_CASCADES
    int view = view_index;
    vec3 offset = pixel_ray(pixel) * gbuffer_at(gbuffer_depth, pixel).r;
    bool may_change = atlas_row == float(view) && face_of(offset) == 0;  // the wider ones are in this texture
    use_view(0);
    vec4 projected = map_from_offset * vec4(offset, 1.0);
    vec3 point = projected.xyz / projected.w;
    float rise = textureLod(glass_bounds, atlas_cell_uv(point.xy, float(CELL)), 0.0).x - point.z;
    int holder = int(ceil(cascade_for(point.xy, penumbra_scale * max(rise, 0.0))));
    use_view(may_change ? clamp(holder, 0, view) : view);
#endif
}

vec4 kernel(ivec2 pixel) {
    float level = level_at(pixel), part = view_weight(level, pixel);
    bool is_main = is_main_view(level);
    use_view_of_glass(pixel);
    Receiver r = under_glass(receiver_at(pixel));
    part = r.in_map && r.above_horizon > 0.0 ? part * (1.0 - fade(r)) : 0.0;
    vec2 uv = atlas_cell_uv(r.position, float(CELL));
    begin_sharing(r.depth);
    vec2 noise = pixel_noise(pixel).xy, heading = direction(2.0 * PI * noise.x);
    vec3 groups = find_groups(r, part > 0.0 ? textureLod(glass_bounds, uv, 0.0).xy : vec2(0.0), heading);

    vec3 radii = penumbra_scale * groups, filled = mix(radii, radii.xxx, equal(groups, vec3(0.0)));
    float sharers = share_within(min(filled.x, min(filled.y, filled.z)) * r.spread);
    float wanted = min(16.0 + 8.0 * max(radii.x, max(radii.y, radii.z)), MOST_RAYS);
    float count = sign(groups.x) * ceil(wanted * inversesqrt(sharers));
    vec4 sum = vec4(1e-9);
    for (float i = noise.y; i < count; i++) {
        vec4 ray = along_ray(r, rim_of(r, heading) * sqrt(i / count), groups);
        sum += ray.a * vec4(ray.rgb, 1.0);
        heading = rotated(heading, GOLDEN_TURN);
    }
    return vec4(part * (1.0 - sum.rgb / sum.a), is_main ? intBitsToFloat(filter_guide) : 0.0);
}
