// The sweep through the plain map. Read this before layered.glsl.

#include "shadow/cascades/wide_cones.glsl"
#include "techniques/sweep/fan.glsl"
#include "techniques/sweep/highest.glsl"

// What lies in a receiver's cone toward the light.
struct Cone {
    float radius;  // in texels; 0 if it holds no edge, or no gap
    float hard, centre_rise;  // the hard shadow, and the rise of its blocker
};

float radius_of(Receiver r) {
#if FLOOD && !LAYERED  // with no search taps: a wider radius would leave low blockers too few taps
    return seed_radius(cone_seed(r.position), float(CELL), vec3(r.position, r.height), 0.0);
#else
    return upper_radius(r, 0.0);
#endif
}

bool is_hard(Cone cone) {
    return cone.radius <= MIN_SOFT_TEXELS;
}

// The `holder` is as in wide_cones.glsl.
Cone cone_of(Receiver r, int holder) {
    Cone cone;
    cone.hard = hard_test(r, cone.centre_rise);
    bool is_dark = in_hard_umbra(r, cone.hard, cone.centre_rise);
#if WIDE_CONES
    int own = view_index;
    float own_width = texel_width;
    if (holder < own) r = use_cascade(holder, r);
#endif
    cone.radius = is_dark ? 0.0 : radius_of(r);
    if (cone.radius > 0.0 && in_umbra(r, cone.radius, 0.0)) cone.radius = 0.0;
#if WIDE_CONES
    cone.radius *= texel_width / own_width;
    use_view(own);
#endif
    return cone;
}

// The bits of the light that are hidden along one spoke.
uint hidden_in_map(Receiver r, Cone cone, Fan fan, vec2 rim_point) {
    uint hidden = 0u;
    // In a narrow cone, what seems a wall is most often a twig. With layers, no wide one comes here.
    bool heeds_walls = LAYERED == 0 && cone.radius > map_size / 16.0;
    float radius = heeds_walls ? min(cone.radius, to_border(r, rim_point)) : cone.radius;
    vec2 spoke = rim_point * radius;
    float highest = radius / penumbra_scale;
    // The centre ray is blocked for as many spokes as the hard test says, which smooths contacts.
    float last = magnification(highest, fan.jitter.y >= cone.hard ? cone.centre_rise : 0.0);
    float last_t = 0.0, u = fan.jitter.x * fan.stride;
    bool runs_on;
    do {
        float t = along_spoke(u), middle = along_spoke(max(u - 0.5 * fan.stride, 0.5 * u));
        float here = magnification(highest, blocker_rise(r, r.position + spoke * t));
        // Two blocking taps hide all that lies between them; one alone hides its half of the way.
        float from = last > 0.0 ? last_t * last : middle * here;
        float to = here > 0.0 ? t * here : middle * last;
        hidden |= bits_between(from, to, fan.jitter.y);
        runs_on = here > 0.0 && !(heeds_walls && is_wall(last_t, last, t, here));
        last_t = t;
        last = here;
        u += fan.stride;
    } while (u < 1.0);
    if (runs_on) hidden |= bits_between(last_t * last, 1.0, fan.jitter.y);
    return noted_bits(hidden, 0.0);
}

void sweep_map(Receiver r, Cone cone, inout Fan fan) {
    if (LAYERED == 1) fan.stride *= 0.5;  // a tap costs a quarter of a layered one, and more of them find more twigs
    if (is_hard(cone)) fan.stride = 1.0, cone.radius = 0.0;  // only edge-on triangles are left to test
    do {
        vec2 rim_point = rim_point_of(r, fan);
        count_bits(r, fan, rim_point, hidden_in_map(r, cone, fan, rim_point));
    } while (fan.number < fan.spokes);
}
