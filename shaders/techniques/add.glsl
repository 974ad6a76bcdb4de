// Adds one sample to the running sum.

uniform sampler2D one_sample, sum;
uniform bool is_first;

vec4 kernel(ivec2 pixel) {
    float lit = fetch(one_sample, pixel).r;
    return vec4(is_first ? lit : lit + fetch(sum, pixel).r);
}
