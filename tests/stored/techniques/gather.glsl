#include "history/past.glsl"

uniform sampler2D tap, mean;

vec4 kernel(ivec2 pixel) {
    Past past = past_of(pixel);
    return mix(fetch(tap, pixel), textureLod(mean, past.uv, 0.0), 0.8 * past.trust);
}
