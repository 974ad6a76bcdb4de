// A caster close to a rectangle, such as a window's frame, gives every pixel a cone that only a very coarse
// cascade holds. Such a wide cone is split. A finer cascade serves its lower part, where the contacts are,
// and the sweep reads the rest from the *holder*: the finest cascade that holds all of it.

#include "shadow/cascades/blend.glsl"
#include "shadow/receiver.glsl"

const float WIDE_TANGENT = 0.75;  // even in the coarsest cascade, that is two dozen texels
const int NO_HOLDER = 99;         // of a cone that is not split; it comes after every view

// The radius past which a cone is wide.
float wide_radius() {
    return outline_is_square ? WIDE_TANGENT / texel_width : 1e30;
}

int holder_at(ivec2 pixel) {
#if WIDE_CONES
    return NO_HOLDER - int(gbuffer_at(cascade_level, pixel).g);  // so a cleared pixel has none
#else
    return NO_HOLDER;
#endif
}

// Puts a wider cascade in use, and returns the receiver as it lies there. Heights are the same in all.
Receiver use_cascade(int view, Receiver r) {
    vec2 tangent = tangent_at(r.position);
    float own_width = texel_width;
    use_view(view);
    r.position = (tangent - corner_tangents) / texel_width;
    r.slope *= texel_width / own_width;
    r.bias *= texel_width / own_width;
    return r;
}
