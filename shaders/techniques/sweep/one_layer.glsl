// The sweep through the plain map. Read this before layered.glsl, which has the same functions.

#include "shadow/pyramid/search.glsl"
#include "shadow/resolve.glsl"
#include "techniques/cone.glsl"
#include "techniques/sweep/bits.glsl"

// What all of one pixel's spokes have in common.
struct Sweep {
    float radius;  // in texels; 0 if no edge lies in the cone toward the light, or no gap
    float hard, hub_rise;  // the hard shadow, and the rise of its blocker
    float sharpest;  // the radius of the narrowest penumbra here
};

Sweep sweep_of(Receiver r) {
    Sweep sweep;
    sweep.hard = hard_test(r, sweep.hub_rise);
#if FLOOD
    Seed seed = cone_seed(flood, float(CELL), r.position);
    float radius = seed_radius(seed, float(CELL), vec3(r.position, r.height), 0.0);
    sweep.radius = r.in_map && !in_umbra(r, radius) ? radius : 0.0;
#else
    sweep.radius = r.in_map ? widest_penumbra(r) : 0.0;
#endif
    sweep.sharpest = sharpest_radius(r, sweep.radius, sweep.hub_rise);
    return sweep;
}

// The bits of the light that are hidden along one spoke. `jitter` shifts the taps and the bits.
uint hidden_along(Receiver r, Sweep sweep, vec2 heading, float stride, vec2 jitter) {
    uint hidden = 0u;
    vec2 spoke = rim_of(r, heading) * sweep.radius;
    // The hub is blocked for as many spokes as the hard test says, which smooths contacts.
    float last = magnification(sweep.radius, jitter.y >= sweep.hard ? sweep.hub_rise : 0.0);
    float last_t = 0.0, u = jitter.x * stride;
    do {
        float t = along_spoke(u), middle = along_spoke(max(u - 0.5 * stride, 0.5 * u));
        float here = magnification(sweep.radius, blocker_rise(r, r.position + spoke * t));
        // Two blocking taps hide all that lies between them; one alone hides its half of the way.
        float from = last > 0.0 ? last_t * last : middle * here;
        float to = here > 0.0 ? t * here : middle * last;
        hidden |= bits_between(from, to, jitter.y);
        last_t = t;
        last = here;
        u += stride;
    } while (u < 1.0);
    // A blocker at the last tap runs on to the rim.
    if (last > 0.0) hidden |= bits_between(last_t * last, 1.0, jitter.y);
    return noted_bits(hidden, 0.0);
}

#include "techniques/jfa_sweep.glsl"
