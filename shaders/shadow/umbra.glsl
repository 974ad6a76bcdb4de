// No light at all.

vec4 kernel(ivec2 pixel) {
    return vec4(0.0);
}
