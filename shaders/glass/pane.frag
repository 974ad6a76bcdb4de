// The light's draws of the glass. Layers 0 and 1 are peeled: what a pane passes, and its height.
// Layer 2 adds up all the rest: optical depths, and heights that are weighted by them. What lies
// under an opaque surface has a sum of its own, as it must not tint that surface.

#include "glass/optical_depth.glsl"
#include "scene/details.glsl"
#include "shadow/map.glsl"

uniform sampler2D above;

layout(location = 0) out vec4 pane;
#if LAYER == 2
layout(location = 1) out vec4 buried;
#endif

void main() {
    float height = height_of_depth(gl_FragCoord.z);
    vec2 slope = vec2(dFdx(height), dFdy(height));
    pane = vec4(transmittance(), height);
    // Faces that lie this close are one pane, such as the two sides of a sheet.
    float flush = height + 2.0 * height_error(height) + (abs(slope.x) + abs(slope.y)) / 32.0;
#if LAYER > 0
    if (flush >= texelFetch(above, ivec2(gl_FragCoord.xy), 0).a) discard;
#endif
    if (coverage() < LEAST_COVERAGE || height == 0.0) discard;
#if LAYER == 2
    float texels = map_size / row_height;
    vec4 own = 2.0 * height - flush + (slope.x * QUAD_X + slope.y * QUAD_Y) / texels;
    bool is_buried = smallest(heights_round(round(texels * own_position())) - own) >= 0.0;
    vec3 depth = optical_depth(pane.rgb);
    vec4 sums = vec4(depth, (depth.r + depth.g + depth.b) * height);
    pane = is_buried ? vec4(0.0) : sums;
    buried = sums - pane;
#endif
    clip_leaves();
}
