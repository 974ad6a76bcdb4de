// Four texels at once.

// From the corner between four texels to their centres, in textureGather's order.
const vec4 QUAD_X = vec4(-0.5, 0.5, 0.5, -0.5), QUAD_Y = vec4(0.5, 0.5, -0.5, -0.5);

// The first channel of the four texels round a corner. `texel` is 1 / the texture's size.
vec4 gather(sampler2D source, vec2 corner, vec2 texel) {
#if XBOX  // the console has no gather
    vec4 values;
    for (int i = 0; i < 4; i++) {
        values[i] = textureLod(source, (corner + vec2(QUAD_X[i], QUAD_Y[i])) * texel, 0.0).r;
    }
    return values;
#else
    return textureGather(source, corner * texel);
#endif
}

float largest(vec4 v) {
    return max(max(v.x, v.y), max(v.z, v.w));
}

float smallest(vec4 v) {
    return min(min(v.x, v.y), min(v.z, v.w));
}
