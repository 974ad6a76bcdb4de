// Puts a vertex in its view's part of the target, and tells the fragments which view that is.

#include "gpu/use_view.glsl"

out float drawn_view;

invariant gl_Position;  // a second draw of the scene must find the very depths of the first

void place(vec4 clip) {
    drawn_view = float(view_index);
    gl_Position = clip;
#if IN_ATLAS
    gl_Position.y = clip.y * atlas_share + clip.w * ((2.0 * atlas_row + 1.0) * atlas_share - 1.0);
#endif
#ifndef GL_ES  // a triangle must not reach into the views above and below; a page has no atlas
    gl_ClipDistance[0] = IN_ATLAS == 1 ? clip.w + clip.y : 1.0;
    gl_ClipDistance[1] = IN_ATLAS == 1 ? clip.w - clip.y : 1.0;
#endif
}
