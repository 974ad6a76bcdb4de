// The sweep through the upper layer and the lower one, each out to its own radius.

#include "shadow/resolve.glsl"
#include "techniques/sweep/bits.glsl"
#include "techniques/sweep/cut.glsl"
#include "techniques/sweep/highest.glsl"
#include "techniques/sweep/stretch.glsl"

uniform sampler2D layers, lower_flood;

const float LOWER_CELL = float(2 * CELL);
const float SPLITS = 2.0;       // how often the stretch between two unlike taps is halved
const float LEAST_SPLIT = 1.5;  // in texels; a shorter stretch has nothing between its ends

// What all of one pixel's spokes have in common.
struct Sweep {
    float radius, lower_radius;  // in texels; 0 if there is nothing to sweep
    float hard;                  // the hard shadow of both layers
    vec3 hub, lower_hub;         // of each: its hard shadow, and the rises of its top and its next
    bool is_wide;                // enough for neighbouring pixels to share the spokes
};

// How far above the receiver a layer's top, foot and next surface are; 0 for each that is missing.
vec3 rises_at(Receiver r, vec2 position, bool is_lower) {
    vec2 centre = floor(position) + 0.5;
    vec3 heights = 1.0 - textureLod(layers, centre * map_texel, 0.0).rgb;
    float lower = heights.r, underside = heights.g, next = heights.b;
    float top = is_lower ? lower : height_at(centre), least = blocking_height(r, centre);
    least = is_lower ? least : max(least, lower + height_error(top));
    float rise = top > least ? top - r.height : 0.0;
    float foot = underside > 0.0 ? clamp(underside - r.height, 1e-4 * rise, rise) : rise;
    return vec3(rise, foot, next > least && next < top ? next - r.height : 0.0);
}

Sweep sweep_of(Receiver r) {
    Sweep sweep;
    float rise, lower_rise, cut_rise = cut_height(r.position) - r.height;
    sweep.hard = hard_shadow(r, rise);
    vec4 lower_heights = 1.0 - textureGather(layers, corner_of(r) * map_texel);
    float lower_lit = filtered_test(r, lower_heights, lower_rise);
    bool is_upper = rise > cut_rise;
    sweep.hub = vec3(sweep.hard, is_upper ? rise : 0.0, rises_at(r, r.position, false).z);
    sweep.lower_hub.xy = is_upper ? vec2(lower_lit, lower_rise) : vec2(sweep.hard, rise);
    sweep.lower_hub.z = rises_at(r, r.position, true).z;

    float radius = r.in_map ? upper_radius(r, 0.0) : 0.0;
    sweep.radius = in_umbra(r, radius) ? 0.0 : radius;
    float bound = min(1.2 * penumbra_scale * cut_rise, sweep.radius);
    float lower = min(widest_radius(lower_flood, LOWER_CELL, r, bound, 0.0), radius);
    sweep.lower_radius = sweep.lower_hub.y > 0.0 ? max(lower, MIN_SOFT_TEXELS) : lower;

    // The receiver's own plane is in the lower layer too, and rises within a seed's cell.
    bool has_lower = lower > 1.5 * LOWER_CELL * penumbra_scale * length(r.slope);
    sweep.is_wide = can_interleave(r, has_lower ? lower : radius)
                 && !has_sharp_shadow(r, lower_rise > 0.0 ? lower_rise : rise);
    return sweep;
}

// Each turn of the loop takes one tap and marks one stretch. Where two taps are unlike, an edge
// lies between them: the next taps halve that stretch, mark its even half, and keep the other.
uint hidden_in_layer(Receiver r, vec2 rim_point, float radius, bool is_lower, Tap hub,
                     float stride, vec2 jitter) {
    uint hidden = 0u;
    vec2 spoke = rim_point * radius;
    Tap a = hub, b = hub, farthest = hub;  // the stretch from a to b is not marked yet
    float u = jitter.x * stride, shortest = LEAST_SPLIT / length(spoke), splits = 0.0, slope = 0.0;
    bool was_clear = false;
    do {
        float t = splits > 0.0 ? 0.5 * (a.t + b.t) : along_spoke(u), last_slope = slope;
        Tap here = tap_of(t, radius, rises_at(r, r.position + spoke * t, is_lower));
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
        hidden |= hidden_between(from, to, last_slope, jitter.y);
    } while (u < 1.0 || splits > 0.0);
    hidden |= hidden_between(a, b, slope, jitter.y);
    // A blocker at the last tap runs on to the rim.
    if (farthest.top > 0.0) hidden |= bits_between(farthest.t * farthest.top, 1.0, jitter.y);
    return hidden;
}

// The bits of the light that are hidden along one spoke. `jitter` shifts the taps and the bits.
uint hidden_along(Receiver r, Sweep sweep, vec2 heading, float stride, vec2 jitter) {
    uint hidden = 0u;
    bool is_lower = false;
    do {
        float radius = is_lower ? sweep.lower_radius : sweep.radius;
        vec3 own = is_lower ? sweep.lower_hub : sweep.hub;
        // The hub is blocked for as many spokes as the hard test says, which smooths contacts.
        Tap hub = tap_of(0.0, radius, jitter.y >= own.x ? own.yyz : vec3(0.0));
        hidden |= hidden_in_layer(r, rim_of(r, heading), radius, is_lower, hub, stride, jitter);
        is_lower = !is_lower;
    } while (is_lower && sweep.lower_radius > 0.0);
    return hidden;
}

#include "techniques/jfa_sweep.glsl"
