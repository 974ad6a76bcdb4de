// Walks spokes of the light through the map, and marks in a bit mask what each blocker hides.

#include "techniques/sweep/plain.glsl"
#if LAYERED
#include "techniques/sweep/layered.glsl"
#endif

uniform int spokes, taps;
uniform float density;

const vec2 JITTER_STEPS = vec2(0.618034, 0.754878);  // irrational, so they spread evenly

Shadow shadow(Receiver r, ivec2 pixel) {
    Cone cone = cone_of(r);
    if (cone.radius <= MIN_SOFT_TEXELS) return Shadow(cone.hard, false);
    float sharpest = sharpest_radius(r, cone.radius, cone.hub_rise);
#if LAYERED
    Layers layered = layers_of(r, cone);
    sharpest = min(sharpest, sharpest_in_layers(r, layered));
#endif
    // A face that is turned from the light's centre has its own object close above it, to no effect.
    float block = share_samples(r, r.faces_light ? sharpest : cone.radius);

    // A narrow penumbra gets fewer spokes and fewer taps, in equal measure. A block of nine with a
    // third of the taps each still has three times the samples.
    float wanted = useful_taps(r, cone.radius, density) * max(block / 3.0, 1.0);
    float effort = min(sqrt(wanted / float(spokes * taps)), 1.0);
    float own_spokes = max(round(effort * float(spokes) / block), 1.0);
    float all_spokes = own_spokes * block;
    float stride = 1.0 / clamp(round(wanted / all_spokes), 1.0, float(taps));

    float number = interleave_index(pixel, block), open = 0.0, above = 0.0;
    vec2 heading = direction(2.0 * PI * (number + fract(0.5 + phase.x)) / all_spokes);
    vec2 turn = direction(2.0 * PI / own_spokes);
    do {
        vec2 jitter = fract(0.5 + phase.yx + number * JITTER_STEPS), rim_point = rim_of(r, heading);
        take_note(NOTE_SPOKE, vec3(rim_point, all_spokes));
        uint sunk = noted_bits(below_horizon(r, rim_point, jitter.y), HORIZON);
#if LAYERED
        uint hidden = hidden_in_layers(r, layered, rim_point, stride, jitter);
#else
        uint hidden = hidden_in_map(r, cone, rim_point, stride, jitter);
#endif
        open += BITS - float(bitCount(sunk | hidden));
        above += BITS - float(bitCount(sunk));
        heading = rotated(heading, turn);
        number += block;
    } while (number < all_spokes);
    // The part of the light above the horizon is known exactly, so the bits only say how much of it
    // is open.
    return Shadow(above_horizon(r) * open / max(above, 1.0), block > 1.0);
}
