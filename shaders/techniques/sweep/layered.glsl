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
    vec3 ceilings;  // how far above the receiver each layer ends
    vec3 hub_lit, hub_rise, hub_next;  // a layer's hard shadow, and the rises of its top and next
    float sharpest;  // the radius of the narrowest penumbra here
};

// How far above the receiver a layer's top, foot and next surface are; 0 for each that is missing.
// `ceiling` is the cut above that layer. What the light sees under it is known at the map's full size.
vec3 rises_at(Receiver r, vec2 position, vec3 layer, float ceiling) {
    vec2 centre = floor(position) + 0.5;
    vec4 stored = textureLod(layers, centre * map_texel, 0.0);
    float seen = height_at(centre) - r.height, thickness = stored.b < 1.0 ? stored.b : 0.0;
    vec3 hidden = min(1.0 - r.height - stored.rga, seen);
    // A face that is turned from the light is itself in these layers. Its slope points the other way.
    float doubt = 0.5 * (abs(r.slope.x) + abs(r.slope.y));  // as their texel's centre lies aside
    if (!r.faces_light) hidden *= step(3.0 * doubt, abs(hidden + dot(r.slope, position - r.position)));

    float least = blocking_height(r, centre) - r.height, least_hidden = least + doubt;
    // What is also the top of the layer below is left to that one.
    float below = (1.0 + LEAST_JUMP) * dot(layer.xy, hidden.xy);
    float top = seen < ceiling ? seen : dot(layer.yz, hidden.xy);
    top = top > max(seen < ceiling ? least : least_hidden, below) ? top : 0.0;
    float next = hidden.z > max(least_hidden, below) && hidden.z < top ? hidden.z : 0.0;
    return vec3(top, clamp(seen - thickness, 1e-4 * top, top), next);
}

Sweep sweep_of(Receiver r) {
    Sweep sweep;
    vec2 cuts = cut_heights(r.position) - r.height, corner = corner_of(r, LAYER_TEXEL) * map_texel;
    vec3 lit, rise;
    sweep.hard = lit.x = hard_test(r, rise.x);
    lit.y = filtered_test(r, LAYER_TEXEL, 1.0 - textureGather(layers, corner), rise.y);
    lit.z = filtered_test(r, LAYER_TEXEL, 1.0 - textureGatherOffset(layers, corner, ivec2(0), 1), rise.z);
    for (int i = 0; i < 2; i++) {  // a blocker under a cut is the next layer's
        if (rise[i] > cuts[i]) continue;
        lit[i + 1] = lit[i];
        rise[i + 1] = rise[i];
        rise[i] = 0.0;
    }
    sweep.ceilings = vec3(2.0, cuts);
    sweep.hub_lit = lit;
    sweep.hub_rise = rise;
    sweep.hub_next = vec3(rises_at(r, r.position, UPPER, 2.0).z, rises_at(r, r.position, MIDDLE, cuts.x).z,
                          rises_at(r, r.position, LOWEST, cuts.y).z);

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
uint hidden_in_layer(Receiver r, Sweep sweep, vec3 layer, vec2 rim_point, float stride, vec2 jitter) {
    float radius = dot(layer, sweep.radii), ceiling = dot(layer, sweep.ceilings);
    // The hub is blocked for as many spokes as the hard test says, which smooths contacts.
    vec2 at_hub = vec2(dot(layer, sweep.hub_rise), dot(layer, sweep.hub_next));
    Tap hub = tap_of(0.0, radius, at_hub.xxy * step(dot(layer, sweep.hub_lit), jitter.y));

    uint hidden = 0u;
    vec2 spoke = rim_point * radius;
    Tap a = hub, b = hub, farthest = hub;  // the stretch from a to b is not marked yet
    float u = jitter.x * stride, shortest = LEAST_SPLIT / length(spoke), splits = 0.0, slope = 0.0;
    float sunk = r.faces_light ? 0.0 : horizon_along(r, rim_point);
    bool was_clear = false;
    do {
        float t = splits > 0.0 ? 0.5 * (a.t + b.t) : along_spoke(u), last_slope = slope;
        Tap here = tap_of(t, radius, rises_at(r, r.position + spoke * t, layer, ceiling));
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
        uint own = hidden_in_layer(r, sweep, layer, rim_of(r, heading), stride, jitter);
        hidden |= noted_bits(own, layer.y + 2.0 * layer.z);
        layer = layer.x > 0.0 && sweep.radii.y > 0.0 ? MIDDLE : LOWEST * (1.0 - layer.z);
    } while (dot(layer, sweep.radii) > 0.0 && hidden != ALL_BITS);
    return hidden;
}

#include "techniques/jfa_sweep.glsl"
