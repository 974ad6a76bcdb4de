// Walks spokes of the light through the map, and marks in a bit mask what each blocker hides.
// Bit masks over the light are from Schwarz and Stamminger, "Bitmask Soft Shadows", 2007.

#include "shadow/pyramid/search.glsl"
#include "techniques/cone.glsl"
#include "shadow/resolve.glsl"
#if LAYERS == 2
#include "techniques/second_layer.glsl"
#include "techniques/undersides.glsl"
#endif

uniform int spokes, taps;
uniform float density;

const float BITS = 31.0;  // along a spoke; each stands for an equal area of the light
const vec2 JITTER_STEPS = vec2(0.618034, 0.754878);  // irrational, so they spread evenly

// The radius to sweep, in texels; 0 if no edge lies in the cone toward the light, or no gap.
float penumbra_radius(Receiver r) {
#if FLOOD
    Seed seed = cone_seed(r.position);
    float radius = min(penumbra_scale * (seed.height - r.height), MAX_RADIUS_FRACTION * map_size);
    bool near_edge = exists(seed) && gap_to(seed, r.position) < radius;
    return near_edge && !in_umbra(r, radius) ? radius : 0.0;
#else
    return widest_penumbra(r);
#endif
}

// The bits from the light's centre out to a fraction `s` of its radius.
uint bits_within(float s, float rounding) {
    return (1u << int(min(BITS * s * s + rounding, BITS))) - 1u;
}

// What one pixel's spokes have in common, in one layer of the map.
struct Sweep {
    bool is_second;
    bool has_sides;      // its blockers reach down to their undersides
    float radius;
    float highest_rise;  // above the receiver, of a blocker whose penumbra is that radius
    float stride;        // between taps, as a fraction of it
};

float rise_at(Receiver r, Sweep sweep, vec2 position) {
#if LAYERS == 2
    if (sweep.is_second) return second_rise(r, position);
#endif
    return blocker_rise(r, position);
}

// A blocker at a fraction t of the swept radius hides the light at t * its magnification, which is
// 1 for the highest blocker and greater for lower ones. 0 stands for no blocker.
float magnification(Sweep sweep, float rise) {
    return rise > 0.0 ? sweep.highest_rise / rise : 0.0;
}

// Where the tap at step `u` of 1 lies along the spoke. The light's outer rings have the more area,
// but low blockers are found only near the centre, so the taps crowd outward only a little.
float along_spoke(float u) {
    return u * (1.0 + 0.5 * (1.0 - u));
}

// The bits of the light that are hidden along one spoke. `jitter` shifts the taps and the bits.
uint hidden_along(Receiver r, Sweep sweep, vec2 heading, vec2 jitter, float hub_rise) {
    uint hidden = 0u;
    vec2 spoke = rim(r.outline, heading) * sweep.radius;
    float last_t = 0.0, last = magnification(sweep, hub_rise);
    float u = jitter.x * sweep.stride;
    do {
        float t = along_spoke(u), middle = along_spoke(max(u - 0.5 * sweep.stride, 0.5 * u));
        float rise = rise_at(r, sweep, r.position + spoke * t), here = magnification(sweep, rise);
#if LAYERS == 2
        if (sweep.has_sides) {
            float foot = magnification(sweep, foot_rise(r, r.position + spoke * t, rise));
            hidden |= bits_within(t * here, jitter.y) ^ bits_within(t * foot, jitter.y);
        }
#endif
        // Two blocking taps hide all that lies between them; one alone hides its half of the way.
        float from = last > 0.0 ? last_t * last : middle * here;
        float to = here > 0.0 ? t * here : middle * last;
        hidden |= bits_within(from, jitter.y) ^ bits_within(to, jitter.y);
        last_t = t;
        last = here;
        u += sweep.stride;
    } while (u < 1.0 && sweep.radius > 0.0);
    // A blocker at the last tap runs on to the rim.
    if (last > 0.0) hidden |= bits_within(last_t * last, jitter.y) ^ bits_within(1.0, 0.0);
    return sweep.radius > 0.0 ? hidden : 0u;
}

Shadow shadow(Receiver r, ivec2 pixel) {
    float hub_rise, hard = hard_shadow(r, hub_rise);
    float radius = r.in_map ? penumbra_radius(r) : 0.0;
    if (radius <= MIN_SOFT_TEXELS) return Shadow(hard, false);
    bool interleaved = can_interleave(r, radius) && !has_sharp_shadow(r, hub_rise);
#if LAYERS == 2
    float lower = min(second_radius(r), radius), lower_hub = second_rise(r, r.position);
    interleaved = interleaved && (lower == 0.0 || can_interleave(r, lower));
#endif

    // A narrow penumbra gets fewer spokes and fewer taps, in equal measure. A block of nine with a
    // third of the taps each still has three times the samples.
    float block = interleaved ? float(BLOCK_PIXELS) : 1.0;
    float wanted = useful_taps(r, radius, density) * sqrt(block);
    float effort = min(sqrt(wanted / float(spokes * taps)), 1.0);
    float own_spokes = max(round(effort * float(spokes) / block), 1.0);
    float all_spokes = own_spokes * block;
    float stride = 1.0 / clamp(round(wanted / all_spokes), 1.0, float(taps));
    Sweep sweep = Sweep(false, false, radius, radius / penumbra_scale, stride);
#if LAYERS == 2
    Sweep second = Sweep(true, false, lower, lower / penumbra_scale, stride);
    sweep.has_sides = trusts_undersides(r);
#endif

    float number = interleaved ? interleave_index(pixel) : 0.0, hidden = 0.0;
    vec2 heading = direction(2.0 * PI * (number + 0.5) / all_spokes);
    vec2 turn = direction(2.0 * PI / own_spokes);
    do {
        vec2 jitter = fract(0.5 + number * JITTER_STEPS);
        // The hub is blocked for as many spokes as the hard test says, which smooths contacts.
        uint bits = hidden_along(r, sweep, heading, jitter, jitter.y >= hard ? hub_rise : 0.0);
#if LAYERS == 2
        bits |= hidden_along(r, second, heading, jitter, lower_hub);
#endif
        hidden += float(bitCount(bits)) / BITS;
        heading = rotated(heading, turn);
        number += block;
    } while (number < all_spokes);
    return Shadow(1.0 - hidden / own_spokes, interleaved);
}
