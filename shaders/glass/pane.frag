// The light's draws of the glass: what it passes, and its height. Each LAYER lies under the one before.

#include "scene/details.glsl"

uniform sampler2D above;

out vec4 pane;

void main() {
    pane = vec4(transmittance(), 1.0 - gl_FragCoord.z);
#if LAYER > 0
    if (pane.a >= texelFetch(above, ivec2(gl_FragCoord.xy), 0).a) discard;
#endif
    clip_leaves();
}
