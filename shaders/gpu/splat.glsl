// A disc that is added to the target. It fades toward its rim.

struct Splat {
    vec2 uv;
    float radius;  // in the target's texels; 0 for none
    vec4 value;
};
