// Smooths the edges of the lit image, in the manner of Lottes's FXAA, and shrinks it to size.

#include "frame/tile_borders.glsl"
#include "gpu/quad.glsl"
#include "uniforms/frame.glsl"

uniform sampler2D lit;  // bilinear, with luma in its alpha

const int MAX_SEARCH = 6;  // strides along an edge, each way

vec3 color_at(vec2 position) {
    return textureLod(lit, position * gbuffer_texel, 0.0).rgb;
}

float luma_at(vec2 position) {
    return textureLod(lit, position * gbuffer_texel, 0.0).a;
}

vec4 lumas_round(vec2 corner) {
#if XBOX  // the console has no gather
    vec4 lumas;
    for (int i = 0; i < 4; i++) lumas[i] = luma_at(corner + vec2(QUAD_X[i], QUAD_Y[i]));
    return lumas;
#else
    return textureGather(lit, corner * gbuffer_texel, 3);
#endif
}

// Where to sample, in place of the pixel's centre, to get the fraction of an edge that covers it.
vec2 smoothed(vec2 centre) {
    const vec2 X = vec2(1.0, 0.0), Y = vec2(0.0, 1.0);
    vec4 below = lumas_round(centre - 0.5), above = lumas_round(centre + 0.5);
    float here = below.y;
    vec4 beside = vec4(below.x, above.z, below.z, above.x) - here;
    vec4 steps = abs(beside);
    bool upright = max(steps.x, steps.y) > max(steps.z, steps.w);
    vec2 pair = upright ? beside.xy : beside.zw;
    vec2 along = upright ? Y : X;
    vec2 across = (upright ? X : Y) * (abs(pair.x) > abs(pair.y) ? -1.0 : 1.0);
    float contrast = abs(pair.x) > abs(pair.y) ? pair.x : pair.y;
    bool is_edge = abs(contrast) > max(0.035, 0.09 * here);

    // Walk both ways along the border between the two rows, to the ends of this stair step.
    vec2 border = centre + 0.5 * across, run = vec2(0.0), change = vec2(0.0);
    bvec2 walking = bvec2(is_edge);
    int stride = 0;
    do {
        run += vec2(walking) * float(max(stride, 1));
        change = vec2(luma_at(border - run.x * along), luma_at(border + run.y * along));
        change = (change - here) / contrast - 0.5;  // toward the other row's luma, if positive
        walking = bvec2(vec2(walking) * step(abs(change), vec2(0.25)));
    } while (++stride < MAX_SEARCH && any(walking));
    bool nearer_end_is_theirs = (run.x < run.y ? change.x : change.y) > 0.0;
    float from_end = (min(run.x, run.y) - 0.5) / (run.x + run.y - 1.0);
    float stair = nearer_end_is_theirs ? 0.5 - from_end : 0.0;
    float speck = 0.12 * abs(dot(beside, vec4(1.0))) / abs(contrast);  // a lone, unlike pixel
    return is_edge ? centre + across * max(stair, speck) : centre;
}

vec4 kernel(ivec2 pixel) {
    vec3 sum = vec3(0.0);
    for (int y = 0; y < SUPERSAMPLE; y++) {
        for (int x = 0; x < SUPERSAMPLE; x++) {
            vec2 centre = vec2(pixel * SUPERSAMPLE + ivec2(x, y)) + 0.5;
            vec3 color = color_at(ANTIALIAS == 1 ? smoothed(centre) : centre);
            sum += SQUARED == 1 ? color : color * color;  // near enough to linear light
        }
    }
    vec3 mean = sqrt(sum) / float(SUPERSAMPLE);
    return with_tile_borders(mean, (float(pixel.x) + 0.5) * target_texel.x, target_texel.x);
}
