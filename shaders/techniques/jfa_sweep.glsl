// Walks spokes of the light through the map, and marks in a bit mask what each blocker hides.
// one_layer.glsl and layered.glsl each define these, and then include this file:
//   Sweep sweep_of(Receiver r)
//   uint hidden_along(Receiver r, Sweep sweep, vec2 heading, float stride, vec2 jitter)

uniform int spokes, taps;
uniform float density;

const vec2 JITTER_STEPS = vec2(0.618034, 0.754878);  // irrational, so they spread evenly

Shadow shadow(Receiver r, ivec2 pixel) {
    Sweep sweep = sweep_of(r);
    if (sweep.radius <= MIN_SOFT_TEXELS) return Shadow(sweep.hard, false);

    // A narrow penumbra gets fewer spokes and fewer taps, in equal measure. A block of nine with a
    // third of the taps each still has three times the samples.
    float block = share_samples(r, sweep.sharpest);
    float wanted = useful_taps(r, sweep.radius, density) * max(block / 3.0, 1.0);
    float effort = min(sqrt(wanted / float(spokes * taps)), 1.0);
    float own_spokes = max(round(effort * float(spokes) / block), 1.0);
    float all_spokes = own_spokes * block;
    float stride = 1.0 / clamp(round(wanted / all_spokes), 1.0, float(taps));

    float number = interleave_index(pixel, block), open = 0.0, above = 0.0;
    vec2 heading = direction(2.0 * PI * (number + fract(0.5 + phase.x)) / all_spokes);
    vec2 turn = direction(2.0 * PI / own_spokes);
    do {
        vec2 jitter = fract(0.5 + phase.yx + number * JITTER_STEPS);
        take_note(NOTE_SPOKE, vec3(rim_of(r, heading), all_spokes));
        uint sunk = noted_bits(below_horizon(r, heading, jitter.y), HORIZON);
        open += BITS - float(bitCount(sunk | hidden_along(r, sweep, heading, stride, jitter)));
        above += BITS - float(bitCount(sunk));
        heading = rotated(heading, turn);
        number += block;
    } while (number < all_spokes);
    // The part of the light above the horizon is known exactly, so the bits only say how much of it
    // is open.
    return Shadow(above_horizon(r) * open / max(above, 1.0), block > 1.0);
}
