// Walks spokes of the light through the map, and marks in a bit mask what each blocker hides.

#include "techniques/sweep/plain.glsl"
#if LAYERED
#include "techniques/sweep/layered.glsl"
#endif
#if WIDE_CONES
#include "techniques/sweep/split.glsl"
#endif

Shadow shadow(Receiver r, ivec2 pixel) {
    int holder = holder_at(pixel);
    Cone cone = cone_of(r, holder);
    uint triangles = 0u;
#if EDGE_ON
    if (edge_on_count > 0.0) triangles = triangles_over(r);  // behind a branch, its rays take fewer registers
#endif
    if (is_hard(cone) && (triangles == 0u || cone.hard == 0.0)) return Shadow(cone.hard, false);
    float sharpest = sharpest_radius(r, cone.radius, cone.centre_rise);
#if LAYERED
    Layers layered = layers_of(r, cone);
    if (!is_hard(cone) && in_hard_umbra(r, layered.centre_lit, layered.centre_rise.z)) return Shadow(0.0, false);
    sharpest = min(sharpest, sharpest_in_layers(r, layered));
#endif
    // A face that is turned from the light's centre has its own object close above it, to no effect.
    Fan fan = fan_of(r, pixel, cone.radius, r.faces_light ? sharpest : cone.radius, triangles);

    // With no early return, the two walks share their registers.
#if WIDE_CONES
    if (!is_hard(cone) && needs_layers(layered)) sweep_parts(r, layered, holder, fan);
    else
#elif LAYERED
    if (!is_hard(cone) && needs_layers(layered)) sweep_layers(r, layered, fan);
    else
#endif
    sweep_map(r, cone, fan);
    return Shadow(visibility_of(r, fan) * (is_hard(cone) ? cone.hard : 1.0), true);
}
