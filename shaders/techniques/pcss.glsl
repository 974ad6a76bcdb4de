#include "techniques/vogel.glsl"

uniform int blocker_taps, filter_taps;

Shadow shadow(Receiver r, ivec2 pixel) {
    Spiral spiral = spiral_for(pixel);
    float search = widest_penumbra(r);
    float count = r.in_map && search > MIN_SOFT_TEXELS ? float(blocker_taps) : 0.0;

    // The point's own texel comes first, so that no thin blocker slips through the spiral.
    float rise_sum = max(blocker_rise(r, r.position), 0.0), blockers = float(rise_sum > 0.0);
    float ring = search * inversesqrt(count);
    vec2 heading = spiral.heading;
    for (float i = 0.0; i < count; i++) {
        float away = ring * sqrt(i + spiral.ring_shift);
        float rise = blocker_rise(r, r.position + heading * away);
        // Only what lies in the cone toward the light can hide any of it.
        float counts = float(rise * penumbra_scale > away);
        rise_sum += counts * rise;
        blockers += counts;
        heading = rotated(heading, GOLDEN_TURN);
    }

    // No blocker is full light, and nothing but blockers is umbra: the hard test knows both.
    float radius = penumbra_scale * rise_sum / max(blockers, 1.0);
    bool soft = blockers < count + 1.0 && radius > MIN_SOFT_TEXELS;
    Shadow result = filtered(r, spiral, soft ? radius : 0.0, filter_taps);
    return soft ? result : Shadow(hard_shadow(r), false);
}
