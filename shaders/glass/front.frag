// The glass that is nearest to the eye: its depth, and what it passes.

#include "glass/in_view.glsl"

out vec4 front;

void main() {
    gl_FragDepth = logarithmic_depth();
    front = vec4(1.0 / gl_FragCoord.w, transmittance());
    clip_hidden();
    if (coverage() < LEAST_COVERAGE) discard;
}
