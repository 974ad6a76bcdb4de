// The hard shadow of each pixel, and the radius in metres of the penumbra that its blocker throws.
// The radius is 0 where there is no blocker, and -1 where no edge of a shadow can fall.

#include "shadow/cascades/blend.glsl"
#include "techniques/eye/surface.glsl"
#include "shadow/receiver.glsl"

vec4 kernel(ivec2 pixel) {
    Receiver r = receiver_at(pixel);
    float rise, lit = hard_test(r, rise);
    float radius = penumbra_scale * max(rise, 0.0) * texel_metres(offset_of(vec2(pixel) + 0.5, r.depth));
    return view_result(level_at(pixel), pixel, lit, r.in_map && r.faces_light ? radius : -1.0);
}
