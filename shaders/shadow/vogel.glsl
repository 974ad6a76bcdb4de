// Vogel's spiral, which covers a disc evenly for any number of taps, and the filter made of it.

#include "shadow/resolve.glsl"

// Each pixel turns the spiral and shifts its rings by its own amount.
struct Spiral {
    vec2 heading;
    float ring_shift;
};

Spiral spiral_for(ivec2 pixel) {
    vec3 noise = pixel_noise(pixel);
    return Spiral(direction(2.0 * PI * noise.x), noise.y);
}

// The fraction of a disc's taps that let the light pass.
Shadow filtered(Receiver r, Spiral spiral, float radius, int taps) {
    // Eight pixels that share take half of the taps each. Fewer would save little beside the search.
    float wanted = min(float(taps), useful_taps(r, radius, max(float(taps) / 16.0, 4.0)));
    float count = ceil(wanted * pow(share_samples(r, radius), -1.0 / 3.0));
    vec2 heading = spiral.heading;
    float ring = radius * inversesqrt(count), lit = 0.0, i = 0.0;
    float horizon = r.faces_light ? radius : -radius;  // a tap beyond it is under the surface
    do {
        vec2 away = rim_of(r, heading) * (ring * sqrt(i + spiral.ring_shift));
        lit += penumbra_scale * dot(r.slope, away) <= horizon ? is_lit(r, r.position + away) : 0.0;
        heading = rotated(heading, GOLDEN_TURN);
    } while (++i < count);
    return Shadow(lit / count, true);
}
