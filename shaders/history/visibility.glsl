// Steadies one light's visibility. A shadow has no motion vector, but there is a bound on how fast it
// can truly change. What stays within that bound shows at once, so nothing trails.

#include "frame/gbuffer.glsl"
#include "glass/optical_depth.glsl"
#include "history/movers.glsl"
#include "history/steadied.glsl"

uniform sampler2D visibility, absorbed, glass_stack;

const float KEPT = 0.9;         // of a change that cannot be true, in each frame
const float KEPT_GRAIN = 0.85;
const float GRAIN = 0.04;       // a change much larger than this is detail
const float LEAF_CHANGE = 0.1;  // a trail does not show on foliage, and a sparkle does
// Between pixels, the history is known only as well as it is smooth.
const float CONTRAST_TOLERANCE = 1.5, DETAIL_TOLERANCE = 100.0;

#if GLASS
// One number for all that glass does to the pixel: on the light's way, and on the eye's.
float glass_at(ivec2 pixel) {
    vec3 passed = (1.0 - fetch(absorbed, pixel).rgb) * passed_by(fetch(glass_stack, pixel).rgb);
    return dot(passed, vec3(0.3, 0.55, 0.15));
}

// Neither glass nor its tint has a motion vector. They have moved where the last frame's is like none here.
float glass_change(ivec2 pixel, Past past) {
    float old = textureLod(steadied, past.uv, 0.0).b, least = 1.0, most = 0.0;
    for (int i = 0; i < 9; i++) {
        float there = glass_at(pixel + ivec2(i % 3, i / 3) - 1);
        least = min(least, there);
        most = max(most, there);
    }
    return past.trust * abs(old - clamp(old, least, most));
}
#else
#define glass_at(pixel) 0.0
#define glass_change(pixel, past) 0.0
#endif

vec4 kernel(ivec2 pixel) {
    float now = fetch(visibility, pixel).r, least = now, most = now, sum = 0.0;
    for (int i = 0; i < 9; i++) {
        float there = fetch(visibility, pixel + ivec2(i % 3, i / 3) - 1).r;
        least = min(least, there);
        most = max(most, there);
        sum += there;
    }
    Past past = past_of(pixel);
    vec2 f, old = steadied_at(past.uv, f), change = vec2(now, sum / 9.0) - old;
    float between = sqrt(dot(f, 1.0 - f));

    bool is_leaf = leafiness(fetch(gbuffer_albedo, pixel)) > 0.0;
    bool is_stirred = is_under_a_mover(pixel_ray(pixel) * fetch(gbuffer_depth, pixel).r, 0.0);
    float bound = most_change + (is_stirred ? (is_leaf ? LEAF_CHANGE : 1.0) : 0.0);
    float true_drift = clamp(change.y, -bound, bound);
    bound += CONTRAST_TOLERANCE * between * (most - least);

    // What is past the bound is aliasing, and what is small and not shared by the neighbours is grain.
    float allowed = clamp(change.x, -bound, bound), drift = clamp(change.y, -bound, bound);
    // But a narrow penumbra's pixels truly differ from their neighbours, the more so as it moves.
    float detail = (most - least) * (0.3 + 4.0 * min(most_change + float(is_stirred), 0.3));
    float size = (abs(allowed - drift) + abs(drift) + detail) / GRAIN;
    float grain = (allowed - drift) / (1.0 + size * size + DETAIL_TOLERANCE * between * abs(old.x - old.y));
    float steady = now - past.trust * (KEPT * (change.x - allowed) + KEPT_GRAIN * grain);
    float speed = is_leaf ? 0.0 : past.trust * min(abs(true_drift), abs(allowed));
    return vec4(clamp(steady, least, most), max(speed, glass_change(pixel, past)), glass_at(pixel), 0.0);
}
