uniform sampler2D sum;
uniform float count;

vec4 kernel(ivec2 pixel) {
    float total = fetch(sum, pixel).r;
    return vec4(total < count ? total / count : 1.0);  // a GPU's n / n may fall short of 1
}
