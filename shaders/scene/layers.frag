// The light's second draw. Each channel keeps its least depth:
// red is the lower layer, the highest surface under the cut;
// green is the underside, where the solid that the light sees ends, or 0 if it sees no solid;
// blue is the next surface below the one that the light sees, which is not the back of a solid.

#include "scene/material.glsl"
#include "techniques/sweep/cut.glsl"

flat in float solid;

out vec4 layers;

void main() {
    float cut = cut_height(gl_FragCoord.xy), depth = gl_FragCoord.z, height = 1.0 - depth;
    if (cut == 0.0) discard;
    clip_leaves();
    bool is_top = height > height_at(gl_FragCoord.xy) - height_error(height);
    float outward = gl_FrontFacing ? solid : -solid;
    layers.r = height <= cut ? depth : 1.0;
    layers.g = is_top && outward <= 0.0 ? 0.0 : outward < 0.0 ? depth : 1.0;
    layers.b = is_top || outward < 0.0 ? 1.0 : depth;
    layers.a = 1.0;
}
