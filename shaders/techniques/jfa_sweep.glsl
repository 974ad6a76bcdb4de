// Walks spokes of the light through the map, and marks in a bit mask what each blocker hides.
// one_layer.glsl and two_layers.glsl each define these, and then include this file:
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
    float block = sweep.is_wide ? float(BLOCK_PIXELS) : 1.0;
    float wanted = useful_taps(r, sweep.radius, density) * sqrt(block);
    float effort = min(sqrt(wanted / float(spokes * taps)), 1.0);
    float own_spokes = max(round(effort * float(spokes) / block), 1.0);
    float all_spokes = own_spokes * block;
    float stride = 1.0 / clamp(round(wanted / all_spokes), 1.0, float(taps));

    float number = sweep.is_wide ? interleave_index(pixel) : 0.0, hidden = 0.0;
    vec2 heading = direction(2.0 * PI * (number + 0.5) / all_spokes);
    vec2 turn = direction(2.0 * PI / own_spokes);
    do {
        vec2 jitter = fract(0.5 + number * JITTER_STEPS);
        uint bits = hidden_along(r, sweep, heading, stride, jitter);
        hidden += float(bitCount(bits | below_horizon(r, heading, jitter.y))) / BITS;
        heading = rotated(heading, turn);
        number += block;
    } while (number < all_spokes);
    return Shadow(1.0 - hidden / own_spokes, sweep.is_wide);
}
