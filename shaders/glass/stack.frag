// What each pane between the eye and the G-buffer passes. Blending multiplies them.

#include "glass/in_view.glsl"

out vec4 stack;

void main() {
    stack = vec4(transmittance(), 1.0);
    clip_hidden();
}
