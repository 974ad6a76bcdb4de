// Vogel's spiral, which covers a disc evenly for any number of taps, and the filter made of it.

#include "shadow/resolve.glsl"

// Each pixel of a block turns the spiral and shifts its rings by its own amount.
struct Spiral {
    vec2 heading;
    float ring_shift;
};

Spiral spiral_for(ivec2 pixel) {
    float place = interleave_index(pixel);
    vec2 heading = direction(2.0 * PI * (place / 9.0 + phase.x));
    return Spiral(heading, fract((4.0 * place + 0.5) / 9.0 + phase.y));
}

// The fraction of a disc's taps that let the light pass.
Shadow filtered(Receiver r, Spiral spiral, float radius, int taps) {
    // A block of nine with a third of the taps each still has three times the samples.
    bool interleaved = share_samples(r, radius) == 9.0;  // three thin spirals make no even one
    float wanted = min(float(taps), useful_taps(r, radius, max(float(taps) / 16.0, 4.0)));
    float count = ceil(wanted / (interleaved ? 3.0 : 1.0));
    vec2 heading = spiral.heading;
    float ring = radius * inversesqrt(count), lit = 0.0, i = 0.0;
    float horizon = r.faces_light ? radius : -radius;  // a tap beyond it is under the surface
    do {
        vec2 away = rim_of(r, heading) * (ring * sqrt(i + spiral.ring_shift));
        lit += penumbra_scale * dot(r.slope, away) <= horizon ? is_lit(r, r.position + away) : 0.0;
        heading = rotated(heading, GOLDEN_TURN);
    } while (++i < count);
    return Shadow(lit / count, interleaved);
}
