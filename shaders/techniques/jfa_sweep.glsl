// Walks spokes of the light through the map, and marks in a bit mask what each blocker hides.

#include "techniques/sweep/plain.glsl"
#if LAYERED
#include "techniques/sweep/layered.glsl"
#endif

Shadow shadow(Receiver r, ivec2 pixel) {
    Cone cone = cone_of(r);
    if (cone.radius <= MIN_SOFT_TEXELS) return Shadow(cone.hard, false);
    float sharpest = sharpest_radius(r, cone.radius, cone.centre_rise);
#if LAYERED
    Layers layered = layers_of(r, cone);
    if (r.faces_light && in_hard_umbra(layered)) return Shadow(0.0, false);
    sharpest = min(sharpest, sharpest_in_layers(r, layered));
#endif
    // A face that is turned from the light's centre has its own object close above it, to no effect.
    float block = share_samples(r, r.faces_light ? sharpest : cone.radius);
    Fan fan = fan_of(r, pixel, cone.radius, block);

#if LAYERED
    if (needs_layers(layered)) return swept_in_layers(r, layered, fan);
    fan.stride *= 0.5;  // a plain tap costs a quarter as much, and more of them find more twigs
#endif
    return swept_in_map(r, cone, fan);
}
