// What the shaders need of GLSL 4.10 that GLSL ES 3.00 lacks.

precision highp float;
precision highp int;
precision highp sampler2D;

vec4 gathered(sampler2D source, vec2 uv, ivec2 shift, int channel) {
    ivec2 size = textureSize(source, 0), first = ivec2(floor(uv * vec2(size) - 0.5)) + shift;
    ivec4 sides = clamp(ivec4(first, first + 1), ivec4(0), size.xyxy - 1);
    return vec4(texelFetch(source, sides.xw, 0)[channel], texelFetch(source, sides.zw, 0)[channel],
                texelFetch(source, sides.zy, 0)[channel], texelFetch(source, sides.xy, 0)[channel]);
}

vec4 gathered(sampler2D source, vec2 uv, int channel) {
    return gathered(source, uv, ivec2(0), channel);
}

vec4 gathered(sampler2D source, vec2 uv) {
    return gathered(source, uv, 0);
}

// Sums of two bits, then of four, and of eight; the product adds up the bytes.
int counted_bits(uint bits) {
    bits -= (bits >> 1) & 0x55555555u;
    bits = (bits & 0x33333333u) + ((bits >> 2) & 0x33333333u);
    return int((((bits + (bits >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24);
}

#define textureGather gathered
#define textureGatherOffset gathered
#define bitCount counted_bits
