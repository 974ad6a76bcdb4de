// Percentage-closer soft shadows: the technique `pcss`, and the shadows that fall on glass.

#include "shadow/vogel.glsl"

uniform int blocker_taps, filter_taps;

// The radius of the penumbra that the blockers' mean height throws. It is 0 where there are none,
// which is full light, and where there is nothing else, which is umbra.
float penumbra_radius(Receiver r, Spiral spiral, float search) {
    // The point's own texel comes first, so that no thin blocker slips through the spiral.
    float rise_sum = max(blocker_rise(r, r.position), 0.0), blockers = float(rise_sum > 0.0);
    float count = float(blocker_taps), ring = search * inversesqrt(count), i = 0.0;
    vec2 heading = spiral.heading;
    do {
        float away = ring * sqrt(i + spiral.ring_shift);
        float rise = blocker_rise(r, r.position + rim_of(r, heading) * away);
        // Only what lies in the cone toward the light can hide any of it.
        float counts = float(rise * penumbra_scale > away);
        rise_sum += counts * rise;
        blockers += counts;
        heading = rotated(heading, GOLDEN_TURN);
    } while (++i < count);
    return blockers > count ? 0.0 : penumbra_scale * rise_sum / max(blockers, 1.0);
}

// Blockers are sought out to `search` texels.
Shadow pcss(Receiver r, ivec2 pixel, float search) {
    Spiral spiral = spiral_for(pixel);
    float radius = 0.0;
    if (search > MIN_SOFT_TEXELS) radius = penumbra_radius(r, spiral, search);
    if (radius <= MIN_SOFT_TEXELS) return Shadow(hard_shadow(r), false);
    return filtered(r, spiral, radius, filter_taps);
}
