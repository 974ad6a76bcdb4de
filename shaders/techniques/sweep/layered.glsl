// The sweep through the upper, the middle and the lowest layer, each out to its own radius.
// A vec3 holds one number for each, in that order, and a `layer` picks one by a dot product.

#include "shadow/resolve.glsl"
#include "techniques/sweep/bits.glsl"
#include "techniques/sweep/cut.glsl"
#include "techniques/sweep/highest.glsl"
#include "techniques/sweep/stretch.glsl"

uniform sampler2D layers, middle_flood, lowest_flood;

const vec3 UPPER = vec3(1, 0, 0), MIDDLE = vec3(0, 1, 0), LOWEST = vec3(0, 0, 1);
const float LOWER_CELL = float(2 * CELL);  // of those two floods
const float SPLITS = 2.0;       // how often the stretch between two unlike taps is halved
const float LEAST_SPLIT = 1.5;  // in texels; a shorter stretch has nothing between its ends

// What all of one pixel's spokes have in common.
struct Sweep {
    float radius;  // in texels; 0 if there is nothing to sweep
    float hard;    // the hard shadow of all layers
    vec3 radii;
    vec3 hub_lit, hub_rise, hub_next;  // a layer's hard shadow, and the rises of its top and next
    float sharpest;  // the radius of the narrowest penumbra here
};

// How far above the receiver a layer's top, foot and next surface are; 0 for each that is missing.
vec3 rises_at(Receiver r, vec2 position, vec3 layer) {
    vec2 centre = floor(position) + 0.5;
    vec4 heights = 1.0 - textureLod(layers, centre * map_texel, 0.0);
    float underside = heights.b, next = heights.a, top = dot(layer, vec3(height_at(centre), heights.rg));
    // What is also the top of the layer below is left to that one.
    float least = max(blocking_height(r, centre), dot(layer.xy, heights.rg) + height_error(top));
    float rise = top > least ? top - r.height : 0.0;
    float foot = underside > 0.0 ? clamp(underside - r.height, 1e-4 * rise, rise) : rise;
    return vec3(rise, foot, next > least && next < top ? next - r.height : 0.0);
}

Sweep sweep_of(Receiver r) {
    Sweep sweep;
    vec2 cuts = cut_heights(r.position) - r.height, corner = corner_of(r) * map_texel;
    vec3 lit, rise;
    sweep.hard = lit.x = hard_shadow(r, rise.x);
    lit.y = filtered_test(r, 1.0 - textureGather(layers, corner), rise.y);
    lit.z = filtered_test(r, 1.0 - textureGatherOffset(layers, corner, ivec2(0), 1), rise.z);
    for (int i = 0; i < 2; i++) {  // a blocker under a cut is the next layer's
        if (rise[i] > cuts[i]) continue;
        lit[i + 1] = lit[i];
        rise[i + 1] = rise[i];
        rise[i] = 0.0;
    }
    sweep.hub_lit = lit;
    sweep.hub_rise = rise;
    sweep.hub_next = vec3(rises_at(r, r.position, UPPER).z, rises_at(r, r.position, MIDDLE).z,
                          rises_at(r, r.position, LOWEST).z);

    float radius = r.in_map ? upper_radius(r, 0.0) : 0.0;
    sweep.radius = in_umbra(r, radius) ? 0.0 : radius;
    vec2 bounds = min(1.2 * penumbra_scale * cuts, sweep.radius);
    vec2 lower = min(vec2(widest_radius(middle_flood, LOWER_CELL, r, bounds.x, 0.0),
                          widest_radius(lowest_flood, LOWER_CELL, r, bounds.y, 0.0)), radius);
    sweep.radii = vec3(sweep.radius, max(lower, sign(rise.yz) * MIN_SOFT_TEXELS));

    // The receiver's own plane is in the lower layers too, and has an edge where a cut crosses it.
    float sharpest = radius;
    Seed middle = cone_seed(middle_flood, LOWER_CELL, r.position);
    Seed lowest = cone_seed(lowest_flood, LOWER_CELL, r.position);
    if (lower.x > 0.0 && clears_own_plane(r, middle, LOWER_CELL)) sharpest = lower.x;
    if (lower.y > 0.0 && clears_own_plane(r, lowest, LOWER_CELL)) sharpest = lower.y;
    float lowest_rise = rise.z > 0.0 ? rise.z : rise.y > 0.0 ? rise.y : rise.x;
    // A face that is turned from the light's centre has its own object close above it, to no effect.
    sweep.sharpest = r.faces_light ? sharpest_radius(r, sharpest, lowest_rise) : radius;
    return sweep;
}

// Each turn of the loop takes one tap and marks one stretch. Where two taps are unlike, an edge
// lies between them: the next taps halve that stretch, mark its even half, and keep the other.
uint hidden_in_layer(Receiver r, vec2 rim_point, float radius, vec3 layer, Tap hub, float stride,
                     vec2 jitter) {
    uint hidden = 0u;
    vec2 spoke = rim_point * radius;
    Tap a = hub, b = hub, farthest = hub;  // the stretch from a to b is not marked yet
    float u = jitter.x * stride, shortest = LEAST_SPLIT / length(spoke), splits = 0.0, slope = 0.0;
    float sunk = r.faces_light ? 0.0 : horizon_along(r, rim_point);
    bool was_clear = false;
    do {
        float t = splits > 0.0 ? 0.5 * (a.t + b.t) : along_spoke(u), last_slope = slope;
        Tap here = tap_of(t, radius, rises_at(r, r.position + spoke * t, layer));
        Tap from = a, to = b;
        if (splits > 0.0) {
            if (dot(jumps(a, here) - jumps(here, b), vec2(1.0, 0.5)) < 0.0) a = to = here;
            else b = from = here;
            splits--;
        } else {
            a = farthest;
            b = farthest = here;
            u += stride;
            bool has_edge = are_unlike(a, b) && b.t - a.t > shortest;
            // A blocker that one tap alone has met also stands for those that the taps miss.
            // Narrowed to its true width, it would leave ropes and twigs too faint.
            splits = has_edge && !(was_clear && b.top == 0.0) ? SPLITS : 0.0;
            was_clear = a.top == 0.0;
            // A slope shares its jump among the halves, and an edge keeps it whole.
            slope = has_edge ? 0.5 * jumps(a, b).x : 1e30;
        }
        hidden |= hidden_between(from, to, last_slope, sunk, jitter.y);
    } while (u < 1.0 || splits > 0.0);
    hidden |= hidden_between(a, b, slope, sunk, jitter.y);
    // A blocker at the last tap runs on to the rim.
    if (farthest.top > 0.0) hidden |= bits_between(farthest.t * farthest.top, 1.0, jitter.y);
    return hidden;
}

// The bits of the light that are hidden along one spoke. `jitter` shifts the taps and the bits.
uint hidden_along(Receiver r, Sweep sweep, vec2 heading, float stride, vec2 jitter) {
    uint hidden = 0u;
    vec3 layer = UPPER;
    do {
        float radius = dot(layer, sweep.radii), rise = dot(layer, sweep.hub_rise);
        // The hub is blocked for as many spokes as the hard test says, which smooths contacts.
        bool is_blocked = jitter.y >= dot(layer, sweep.hub_lit);
        Tap hub = tap_of(0.0, radius, vec3(rise, rise, dot(layer, sweep.hub_next)) * float(is_blocked));
        hidden |= hidden_in_layer(r, rim_of(r, heading), radius, layer, hub, stride, jitter);
        layer = layer.x > 0.0 && sweep.radii.y > 0.0 ? MIDDLE : LOWEST * (1.0 - layer.z);
    } while (dot(layer, sweep.radii) > 0.0 && hidden != ALL_BITS);
    return hidden;
}

#include "techniques/jfa_sweep.glsl"
