// The fan of spokes that one pixel walks, and the count of their open bits.

#include "shadow/resolve.glsl"
#include "techniques/sweep/bits.glsl"
#if EDGE_ON
#include "techniques/sweep/edge_on.glsl"
#endif

uniform int spokes, taps;
uniform float density;

const vec2 JITTER_STEPS = vec2(0.618034, 0.754878);  // irrational, so they spread evenly

struct Fan {
    float block, spokes;  // so many pixels share so many spokes
    float stride;         // from one tap to the next
    float number;         // of the next spoke,
    vec2 heading, turn;   // its direction, and the angle to the one after it
    float open, above;    // the bits so far: those that are open, and all above the horizon
    uint triangles;       // see edge_on.glsl
};

struct Spoke {
    vec2 rim_point;
    vec2 jitter;  // shifts the taps and the bits
    uint sunk;    // the bits below the horizon
};

// A narrow penumbra gets fewer spokes and fewer taps, in equal measure. A block of nine with a third
// of the taps each still has three times the samples.
Fan fan_of(Receiver r, ivec2 pixel, float radius, float block, uint triangles) {
    float wanted = useful_taps(r, radius, density) * max(block / 3.0, 1.0);
    float effort = min(sqrt(wanted / float(spokes * taps)), 1.0);
    float own_spokes = max(round(effort * float(spokes) / block), 1.0);
    float all_spokes = own_spokes * block, first = interleave_index(pixel, block);
    float stride = 1.0 / clamp(round(wanted / all_spokes), 1.0, float(taps));
    vec2 heading = direction(2.0 * PI * (first + fract(0.5 + phase.x)) / all_spokes);
    return Fan(block, all_spokes, stride, first, heading, direction(2.0 * PI / own_spokes), 0.0, 0.0, triangles);
}

Spoke next_spoke(Receiver r, inout Fan fan) {
    vec2 jitter = fract(0.5 + phase.yx + fan.number * JITTER_STEPS), rim_point = rim_of(r, fan.heading);
    take_note(NOTE_SPOKE, vec3(rim_point, fan.spokes));
    fan.heading = rotated(fan.heading, fan.turn);
    fan.number += fan.block;
    return Spoke(rim_point, jitter, noted_bits(below_horizon(r, rim_point, jitter.y), HORIZON));
}

void count_bits(inout Fan fan, Spoke spoke, uint hidden) {
#if EDGE_ON
    hidden |= noted_bits(hidden_by_triangles(fan.triangles, rays, spoke.rim_point, spoke.jitter.y), 0.0);
#endif
    fan.open += BITS - float(bitCount(spoke.sunk | hidden));
    fan.above += BITS - float(bitCount(spoke.sunk));
}

// The part of the light above the horizon is known exactly, so the bits only say how much of it is open.
Shadow shadow_of(Receiver r, Fan fan) {
    return Shadow(above_horizon(r) * fan.open / max(fan.above, 1.0), fan.block > 1.0);
}
