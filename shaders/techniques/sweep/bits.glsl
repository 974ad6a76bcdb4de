// A spoke of the light as a bit mask, after Schwarz and Stamminger, "Bitmask Soft Shadows", 2007.

#include "shadow/receiver.glsl"

const float BITS = 31.0;  // along a spoke; each stands for an equal area of the light
const uint ALL_BITS = 0x7fffffffu;

#ifdef NOTES
const float HORIZON = 3.0;  // the inspector shows the horizon as a fourth layer

uint noted_bits(uint hidden, float layer) {
    take_note(NOTE_BITS, vec3(hidden & 0xffffu, hidden >> 16, atlas_row == traced_row ? layer : 0.0));
    return hidden;
}
#else
#define noted_bits(hidden, layer) hidden
#endif

// The bits from a fraction `s` of the light's radius outward, and a spare one beyond the rim.
uint bits_beyond(float s, float rounding) {
    // From 32 to 64, a float's first five bits are its whole part. That is far cheaper than int().
    float first = min(BITS * s * s + (rounding + 32.0), BITS + 32.0);
    return 0xffffffffu << ((floatBitsToInt(first) >> 18) & 31);
}

uint bits_between(float s, float other_s, float rounding) {
    return bits_beyond(s, rounding) ^ bits_beyond(other_s, rounding);
}

// Where the receiver's own plane crosses the spoke, as a fraction of its length.
float horizon_along(Receiver r, vec2 rim_point) {
    float climb = penumbra_scale * dot(r.slope, rim_point);
    return 1.0 / max(r.faces_light ? climb : -climb, 1e-9);
}

// The bits that have sunk below that plane.
uint below_horizon(Receiver r, vec2 rim_point, float rounding) {
    return bits_between(horizon_along(r, rim_point), r.faces_light ? 1.0 : 0.0, rounding);
}

// A blocker at a fraction t of the swept radius hides the light at t * its magnification, which is
// 1 for the `highest` rise and greater for lower ones. 0 stands for no blocker.
float magnification(float highest, float rise) {
    return rise > 0.0 ? highest / rise : 0.0;
}

// A blocker at a spoke's last tap runs on to the rim, unless it is a wall that climbs to the light: the
// further taps on that hide no further point. These are two taps' places and magnifications.
bool is_wall(float t, float magnified, float next_t, float next) {
    return magnified > 0.0 && abs(next_t * next - t * magnified) < 0.25 * (next_t - t) * next;
}

// The radius at which the spoke leaves the map. A tap beyond it would take the border's texel again.
float to_border(Receiver r, vec2 rim_point) {
    vec2 room = mix(r.position, map_size - r.position, step(0.0, rim_point)) / max(abs(rim_point), 1e-6);
    return max(min(room.x, room.y), 1.0);
}

// Where the tap at step `u` of 1 lies along the spoke. The light's outer rings have the more area,
// but low blockers are found only near the centre, so the taps crowd outward only a little.
float along_spoke(float u) {
    return u * (1.0 + 0.5 * (1.0 - u));
}
