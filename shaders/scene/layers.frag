// The light's second draw. Each channel keeps its least depth:
// red and green are the middle and the lowest layer, the highest surfaces under the two cuts;
// blue is the underside, where the solid that the light sees ends, or 0 if it sees no solid;
// alpha is the next surface below the one that the light sees, which is not the back of a solid.

#include "scene/material.glsl"
#include "techniques/sweep/cut.glsl"

flat in float solid;

out vec4 layers;

void main() {
    vec2 cut = cut_heights(gl_FragCoord.xy);
    if (cut.x == 0.0) discard;
    clip_leaves();
    float depth = gl_FragCoord.z, height = 1.0 - depth, outward = gl_FrontFacing ? solid : -solid;
    bool is_top = height > height_at(gl_FragCoord.xy) - height_error(height);
    layers.rg = mix(vec2(depth), vec2(1.0), greaterThan(vec2(height), cut));
    layers.b = is_top && outward <= 0.0 ? 0.0 : outward < 0.0 ? depth : 1.0;
    layers.a = is_top || outward < 0.0 ? 1.0 : depth;
}
