// The first step of bloom: the light past white, as the mean of each cell of CELL² pixels.

#include "uniforms/frame.glsl"

uniform sampler2D radiance;  // bilinear, so one tap is the mean of four pixels

const float MOST = 64.0;  // or the sun, or one glint, would flood the picture

vec4 kernel(ivec2 cell) {
    vec3 sum = vec3(0.0);
    for (int y = 1; y < CELL; y += 2) {
        for (int x = 1; x < CELL; x += 2) {
            vec3 light = textureLod(radiance, vec2(cell * CELL + ivec2(x, y)) * gbuffer_texel, 0.0).rgb;
            float peak = max(max(light.r, light.g), max(light.b, 1.0)), over = min(peak - 1.0, MOST);
            sum += light / peak * over * over / (over + 1.0);  // it sets in gently
        }
    }
    return vec4(sum * 4.0 / float(CELL * CELL), 1.0);
}
