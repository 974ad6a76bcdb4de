// Reads the light's visibility of the last frame.

#include "gpu/quad.glsl"
#include "history/past.glsl"

uniform sampler2D steadied;

// Places in one pixel. Clipping and rounding give a surface that stands still a motion of up to 0.01 pixels.
const float SUBPIXELS = 32.0;

// Its value at `uv`, and its mean over 3x3 pixels there. `f` is how far that lies between two pixels.
vec2 steadied_at(vec2 uv, out vec2 f) {
    vec2 position = round(SUBPIXELS * uv * vec2(target_size)) / SUBPIXELS - 0.5, first = floor(position);
    f = position - first;
    vec4 a = textureGather(steadied, first * target_texel);
    vec4 b = textureGather(steadied, (first + vec2(2.0, 0.0)) * target_texel);
    vec4 c = textureGather(steadied, (first + vec2(0.0, 2.0)) * target_texel);
    vec4 d = textureGather(steadied, (first + 2.0) * target_texel);
    mat4 rows = mat4(a.wz, b.wz, a.xy, b.xy, c.wz, d.wz, c.xy, d.xy);
    vec4 nearest = vec4(a.y, b.x, c.z, d.w);  // a cubic would ring beside a sharp edge
    float value = dot(cubic_weights(f.x), rows * cubic_weights(f.y));
    return vec2(clamp(value, smallest(nearest), largest(nearest)),
                dot(vec4(1.0 - f.x, 1.0, 1.0, f.x), rows * vec4(1.0 - f.y, 1.0, 1.0, f.y)) / 9.0);
}
