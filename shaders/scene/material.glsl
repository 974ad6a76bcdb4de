// A fragment's colour, and the alpha test that the light's pass and the camera's share.

#include "uniforms/draw.glsl"

uniform sampler2D base_texture, alpha_texture;
uniform float cutoff;  // the material's own

in vec2 uv;
in vec4 color;

vec3 albedo() {
#if TEXTURED
    return color.rgb * texture(base_texture, uv).rgb;
#else
    return color.rgb;
#endif
}

// The share of its pixel that a blended surface covers.
float coverage() {
#if BLENDED && TEXTURED
    return color.a * texture(base_texture, uv).a;
#else
    return BLENDED == 1 ? color.a : 1.0;
#endif
}

// The clear part of a card is no pane.
const float LEAST_COVERAGE = 0.004;

// Alpha comes from the full-size level only. Smaller levels blur it toward its mean, which would
// thin the leaves out with distance, and differently for the light and the camera.
void clip_leaves() {
#if BLENDED && XBOX
    if (coverage() < 0.5) discard;
#endif
#if CLIPPED
    float alpha = color.a;
#if TEXTURED
    alpha *= textureLod(alpha_texture, uv, 0.0).r;
#endif
    if (alpha < min(cutoff + leaf_threshold - 0.5, max(cutoff, 0.999))) discard;
#endif
}
