uniform sampler2D mean;

vec4 kernel(ivec2 pixel) {
    return fetch(mean, pixel);
}
