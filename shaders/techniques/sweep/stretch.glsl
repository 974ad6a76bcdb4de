// What the stretch of a spoke between two taps of one layer hides of the light.

#include "techniques/sweep/bits.glsl"

const float LEAST_JUMP = 0.1;  // of a blocker's rise: less between two taps is only a slope
const float LEAST_WIDTH = 0.8;  // of a stride
const float NEXT_RATIO = 3.0;  // of two rises: next surfaces that differ more are two things

// What a tap finds at the fraction `t` of its spoke, as magnifications.
struct Tap {
    float t;
    float top, foot;  // of the first blocker, which is solid between them
    float next;       // the surface below that one
};

// How much two taps differ, in their first surface and in their next.
vec2 jumps(Tap a, Tap b) {
    return abs(vec2(a.top - b.top, a.next - b.next));
}

bool are_unlike(Tap a, Tap b) {
    vec4 both = vec4(a.top, a.next, b.top, b.next);
    return any(greaterThan((1.0 - LEAST_JUMP) * both, both.zwxy));
}

// Taps on one surface hide all that lies between them. Otherwise each hides its half of the way.
// A jump under `slope` is no edge. Next surfaces are joined far more readily, as they stand for all
// the deeper ones too. If the receiver `may_be_walled` off, the deepest known surfaces of two
// taps are always joined: a room's wall goes on behind whatever stands in the room.
uint hidden_between(Tap a, Tap b, float slope, bool may_be_walled, float stride, float rounding) {
    float middle = 0.5 * (a.t + b.t), jump = jumps(a, b).x;
    bool is_joined = a.top * b.top > 0.0 && (jump < slope || jump < LEAST_JUMP * a.top);
    float outer = b.t * b.top, from = is_joined ? outer : middle * b.top;
    // Most spokes step over a rope. So one that finds it takes it to be nearly as wide as a step.
    float to = max(b.t * b.foot, a.top == 0.0 && b.top > 0.0 ? from + LEAST_WIDTH * stride : 0.0);
    uint hidden = bits_between(a.t * a.top, is_joined ? outer : middle * a.foot, rounding) | bits_between(from, to, rounding);
    bool is_walled = may_be_walled && a.top * b.top > 0.0;
    if (is_walled) a.next = max(a.next, a.top), b.next = max(b.next, b.top);
    is_joined = is_walled || (a.next < NEXT_RATIO * b.next && b.next < NEXT_RATIO * a.next);
    outer = b.t * b.next;
    return hidden | bits_between(a.t * a.next, is_joined ? outer : middle * a.next, rounding)
                  | bits_between(is_joined ? outer : middle * b.next, outer, rounding);
}
