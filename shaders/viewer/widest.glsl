// The radius of the widest penumbra at a coarse grid of pixels, in texels; where it is; and that
// radius in pixels. It searches the map itself, so it also sees what the flood does not reach.

#include "shadow/cascades/wide_cones.glsl"

// The taps crowd inward, as most penumbrae are far narrower than the search.
const int SPOKES = 12, TAPS = 18;

vec4 kernel(ivec2 probe) {
    ivec2 pixel = ivec2((vec2(probe) + 0.5) * target_texel / gbuffer_texel);
    Receiver r = receiver_at(pixel);
    r.in_map = r.in_map && is_main_view(min(level_at(pixel), float(holder_at(pixel))));
    // A lit point with a blocker in its cone toward the light lies in that blocker's penumbra.
    bool lit = r.in_map && r.distance < fade_distance && r.above_horizon == 1.0;
    int spokes = lit && is_lit(r, r.position) > 0.0 ? SPOKES : 0;
    float search = widest_penumbra(r), widest = 0.0;
    for (int spoke = 0; spoke < spokes; spoke++) {
        vec2 heading = direction(2.0 * PI * float(spoke) / float(SPOKES));
        for (int tap = 1; tap <= TAPS; tap++) {
            float fraction = float(tap) / float(TAPS), away = search * fraction * fraction * fraction;
            float radius = penumbra_scale * blocker_rise(r, r.position + heading * away);
            if (radius > away) widest = max(widest, radius);
        }
    }
    return vec4(widest, r.position - 0.5 * map_size, widest / max(min(r.sides.x, r.sides.y), 1e-6));
}
