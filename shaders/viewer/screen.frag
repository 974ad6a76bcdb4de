// Stretches the panes over the window, with the split's divider, the marks and the magnifier.

uniform sampler2D pane;                   // of the side that is being drawn
uniform sampler2D left_pane, right_pane;  // the magnifier may show either
uniform sampler2D marks;  // the pixels that a change of passes touched
uniform float mark_strength;
uniform vec2 screen_size, pointer;
uniform float split;  // a fraction of the width

out vec4 result;

const float ZOOM = 5.0;
const float LENS_FRACTION = 0.22;  // its radius, as a fraction of the height

void main() {
    vec2 uv = gl_FragCoord.xy / screen_size;
    float line = 0.0;
#if MAGNIFIER
    float outside = distance(gl_FragCoord.xy, pointer) - LENS_FRACTION * screen_size.y;
    if (outside < 0.0) {  // shows the pane's own pixels, unfiltered
        vec2 pane_size = vec2(textureSize(pane, 0));
        uv = (floor(mix(pointer / screen_size, uv, 1.0 / ZOOM) * pane_size) + 0.5) / pane_size;
    }
    line = 1.5 - abs(outside);
#endif
#if SPLIT && MAGNIFIER
    vec3 color = uv.x > split ? texture(right_pane, uv).rgb : texture(left_pane, uv).rgb;
#else
    vec3 color = texture(pane, uv).rgb;
#endif
#if SPLIT
    line = max(line, 1.5 - abs(uv.x - split) * screen_size.x);
#endif
#if MARKS  // thin hatching, so that what has changed still shows through
    float hatch = step(0.78, fract((gl_FragCoord.x + gl_FragCoord.y) / 9.0));
    color = mix(color, vec3(1.0, 0.76, 0.28), mark_strength * texture(marks, uv).r * hatch);
#endif
    result = vec4(mix(color, vec3(1.0), clamp(line, 0.0, 1.0)), 1.0);
}
