// Adds the bloom, and then applies the tone curve.

#include "frame/tone.glsl"

uniform sampler2D radiance, bloom;

const float STRENGTH = 0.2;

vec4 kernel(ivec2 pixel) {
    vec4 own = texelFetch(radiance, pixel, 0);
    vec2 uv = (vec2(pixel) + 0.5) / vec2(CELL * textureSize(bloom, 0));
    return with_alpha(tone_mapped(own.rgb + STRENGTH * textureLod(bloom, uv, 0.0).rgb, pixel), own.a);
}
