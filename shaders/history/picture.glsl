// Blends the lit picture with those before it, each of which was shifted by part of a pixel.
// A still is their plain mean. Colours are squared, which is near enough to linear light.

#include "frame/gbuffer.glsl"
#include "history/haste.glsl"
#include "history/past.glsl"

uniform sampler2D lit;
uniform sampler2D accumulated;  // its alpha is the inverse depth of the nearest surface that has coloured it

const float LEAST_WEIGHT = 0.1;   // of the new frame
const float NEARER = 1.02;        // a ratio of depths, for another surface
const float UNCOVERING = 1.1;     // and for one that has moved away
const float SHADOW_HASTE = 20.0;  // a moving shadow has no motion vector, so there the new frame wins

// Between a lit grey and a dark one, a box in RGB would let any hue through.
const mat3 TO_YCOCG = mat3(0.25, 0.5, -0.25, 0.5, 0.0, 0.5, 0.25, -0.5, -0.25);
const mat3 FROM_YCOCG = mat3(1.0, 1.0, 1.0, 1.0, 0.0, -1.0, -1.0, 1.0, -1.0);

// A cubic filter from five bilinear taps. Its corners weigh too little to be worth four more.
vec4 history_at(vec2 uv) {
    vec2 position = uv * vec2(target_size) - 0.5, first = floor(position);
    vec4 x = cubic_weights(position.x - first.x), y = cubic_weights(position.y - first.y);
    vec2 inner = vec2(x.y + x.z, y.y + y.z);
    vec2 middle = (first + 0.5 + vec2(x.z, y.z) / inner) * target_texel;
    vec2 before = (first - 0.5) * target_texel, after = (first + 2.5) * target_texel;
    vec4 sum = inner.x * inner.y * textureLod(accumulated, middle, 0.0)
             + inner.y * x.x * textureLod(accumulated, vec2(before.x, middle.y), 0.0)
             + inner.y * x.w * textureLod(accumulated, vec2(after.x, middle.y), 0.0)
             + inner.x * y.x * textureLod(accumulated, vec2(middle.x, before.y), 0.0)
             + inner.x * y.w * textureLod(accumulated, vec2(middle.x, after.y), 0.0);
    return sum / (1.0 - (1.0 - inner.x) * (1.0 - inner.y));
}

// A lamp's body is in no G-buffer. It is taken to be far nearer than what it hides, so it leaves no ghost.
float nearness_at(ivec2 pixel, float alpha) {
    return min(nearness_of(fetch(gbuffer_depth, pixel).r) * (shows_body(alpha) ? 256.0 : 1.0), MOST_HALF);
}

vec4 kernel(ivec2 pixel) {
    vec4 now = texelFetch(lit, pixel, 0);
    vec3 old = texelFetch(accumulated, pixel, 0).rgb;
    float weight = sample_weight, nearness = 0.0;
#if MOTION
    vec3 least = vec3(1.0), most = vec3(-1.0);
    // A pixel moves with the nearest surface round it, or a thin line would lose its history to what
    // lies behind it, in each frame that misses it.
    ivec2 nearest = pixel;
    float own = nearness_at(pixel, now.a);
    nearness = own * NEARER;
    for (int i = 0; i < 9; i++) {
        ivec2 beside = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), target_size - 1);
        vec4 there = texelFetch(lit, beside, 0);
        least = min(least, TO_YCOCG * (there * there).rgb);
        most = max(most, TO_YCOCG * (there * there).rgb);
        float other = nearness_at(beside, there.a);
        if (other > nearness) nearest = beside, nearness = other;
    }
    Past past = past_of(nearest);
    past.uv += vec2(pixel - nearest) * target_texel;
    vec4 was = history_at(past.uv + jitter_step * target_texel);
    // What was nearer than anything that is close by now has moved away. The margin grows on a steep slope.
    // The cubic filter may have given it a negative weight.
    bool is_uncovered = abs(was.a) > UNCOVERING * nearness + (nearness - own);
    // A smoothed outline colours the pixels beside it. If it slides over them, they count as its own,
    // or that colour would stay behind as a ghost.
    vec2 slide = (past.uv - past_of(pixel).uv) * vec2(target_size);
    if (length(slide) < 0.5) nearness = own;
    if (sample_weight == 0.0) {
        old = max(FROM_YCOCG * clamp(TO_YCOCG * was.rgb, least, most), 0.0);
        weight = past.in_picture && !is_uncovered ? min(LEAST_WEIGHT + SHADOW_HASTE * speed_in(now.a), 1.0) : 1.0;
    }
#endif
    return vec4(mix(old, now.rgb * now.rgb, weight), nearness);
}
