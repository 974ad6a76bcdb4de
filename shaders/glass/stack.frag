// The optical depth of each pane between the eye and the G-buffer. Blending adds them up.

#include "glass/in_view.glsl"
#include "glass/optical_depth.glsl"

out vec4 stack;

void main() {
    stack = vec4(optical_depth(transmittance()), 0.0);
    clip_hidden(eye_depth());
}
