// One of the sweep's layers in its own colour, brighter where nearer the light. LAYER 0 is the cut:
// violet where there is one, brighter where it is higher, with lines of equal height.
// A map with no layers is all upper layer.

#include "techniques/sweep/cut.glsl"
#include "views/map_view.glsl"

const vec3 TINTS[4] = vec3[](vec3(0.75, 0.5, 1.0), vec3(0.35, 0.7, 1.0), vec3(0.4, 0.95, 0.5),
                             vec3(1.0, 0.6, 0.2));

vec3 paint(vec2 position, float span) {
    vec4 tops = vec4(0.0, height_at(position), 0.0, 0.0);  // the cut, and the three layers
    vec2 cut = vec2(0.0);
#if LAYERED
    cut = cut_heights(position);
    tops.x = cut.x;
    tops.zw = lower_tops(position);
#endif
    // What is also the top of the layer below is left to that one.
    float top = tops[LAYER], below = vec4(0.0, tops.zw, 0.0)[LAYER];
    if (top <= below + edge_height(top) * float(below > 0.0)) return 0.5 * relief(position);
    float brightness = 0.3 + 0.7 * closeness_of(top);
    if (LAYER > 1) {  // a lower layer is stretched from the receivers to its own cut
        float rise = (cut.x - cut.y) / (CUT_FRACTIONS.x - CUT_FRACTIONS.y);
        vec2 under_cut = (cut - top) / (CUT_FRACTIONS * rise);
        brightness = 1.0 - 0.7 * clamp(LAYER == 2 ? under_cut.x : under_cut.y, 0.0, 1.0);
    }
    if (LAYER != 0) return TINTS[LAYER] * brightness;
    float contour = fract(40.0 * brightness) < 0.15 ? 0.55 : 0.8;
    return 0.5 * relief(position) + TINTS[0] * brightness * contour;
}
