// The light that each point gets from the sky and from all bounces, as white clay would show it.

#include "frame/tone.glsl"

uniform sampler2D indirect;

vec4 kernel(ivec2 pixel) {
    return vec4(tone_mapped(0.5 * exposure * fetch(indirect, pixel).rgb, pixel), 1.0);
}
