// The camera, and what every technique does at a receiver.

layout(std140) uniform FrameUniforms {
    mat3 ray_from_pixel;
    vec2 gbuffer_texel;  // 1 / the G-buffer's size
    vec2 phase;          // 0 to 1: turns and shifts a pattern of samples, for frames that are blended
    float pixel_width;   // in metres, one metre ahead
    float bias_texels;
    float normal_offset_texels;
};
