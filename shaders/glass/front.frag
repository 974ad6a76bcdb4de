// The glass that is nearest to the eye: its depth, and what it passes.

#include "glass/in_view.glsl"

out vec4 front;

void main() {
    front = vec4(eye_depth(), transmittance());
    gl_FragDepth = logarithmic_depth(front.x);
    clip_hidden(front.x);
    if (coverage() < LEAST_COVERAGE) discard;
}
