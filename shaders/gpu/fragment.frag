// Puts the fragment's view in use, and calls the shader's own `main`.

#undef main
#include "gpu/use_view.glsl"

in float drawn_view;

void main() {
    use_view(PER_VIEW == 1 ? int(drawn_view + 0.5) : 0);
#if IN_ATLAS && POINTS_SPILL  // into the next view. The test is slow, as is any `discard`
    if (own_position().y < 0.0 || own_position().y > row_height) discard;
#endif
    shade_fragment();
}
