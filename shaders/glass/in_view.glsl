// What the camera's draws of the glass share.

#include "scene/details.glsl"
#include "frame/gbuffer.glsl"

// Glass that lies flush with a surface, as a label does, is in front of it.
void clip_hidden(float depth) {
    float opaque = texelFetch(gbuffer_depth, ivec2(gl_FragCoord.xy), 0).r;
    if (opaque > 0.0 && 1.0001 * opaque < depth) discard;
    clip_leaves();
}
