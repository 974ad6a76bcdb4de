// What the stretch of a spoke between two taps of one layer hides of the light.

#include "techniques/sweep/bits.glsl"

const float LEAST_JUMP = 0.1;  // of a blocker's rise: less between two taps is only a slope

// What a tap finds at the fraction `t` of its spoke, as magnifications.
struct Tap {
    float t;
    float top, foot;  // of the first blocker, which is solid between them
    float next;       // the surface below that one
};

Tap tap_of(float t, float radius, vec3 rises) {
    float top = magnification(radius, rises.x), foot = magnification(radius, rises.y);
    return Tap(t, top, foot, magnification(radius, rises.z));
}

// How much two taps differ, in their first surface and in their next.
vec2 jumps(Tap a, Tap b) {
    return abs(vec2(a.top - b.top, a.next - b.next));
}

bool are_unlike(Tap a, Tap b) {
    return any(greaterThan(jumps(a, b), LEAST_JUMP * max(vec2(a.top, a.next), vec2(b.top, b.next))));
}

// Taps on one surface hide all that lies between them. Otherwise each hides its half of the way.
// A jump under `slope` is no edge. Next surfaces are always joined, as they stand for all the deeper
// ones too. A tap that hides less than `sunk` of the spoke is behind the receiver's plane.
uint hidden_between(Tap a, Tap b, float slope, float sunk, float rounding) {
    float middle = 0.5 * (a.t + b.t), least_edge = max(slope, LEAST_JUMP * max(a.top, b.top));
    vec2 own = vec2(a.t * a.top, middle * a.foot), other = vec2(middle * b.top, b.t * b.foot);
    if (own.x < sunk) own = vec2(0.0);
    if (b.t * b.top < sunk) other.x = other.y;
    if (min(a.top, b.top) > 0.0 && jumps(a, b).x < least_edge) {
        own = other = vec2(min(a.t * a.top, b.t * b.top), max(a.t * a.foot, other.y));
    }
    float from = a.next > 0.0 ? a.t * a.next : middle * b.next;
    float to = b.next > 0.0 ? b.t * b.next : middle * a.next;
    return bits_between(own.x, own.y, rounding) | bits_between(other.x, other.y, rounding)
         | bits_between(from, to, rounding);
}
