// Marches rays from the light down to the receiver. Where a ray passes behind a nearer blocker, the
// map says nothing of what is there, so the last surface that it saw is taken to go on.

#include "shadow/pyramid/search.glsl"
#include "shadow/resolve.glsl"

uniform int rays, steps;

// `way` is where the ray is, in texels from the receiver, when it has risen by `top`. Its steps are
// even: the pyramid makes it no longer than it must be, and then that beats the engines' squares.
bool is_blocked(Receiver r, vec2 way, float top, float count, float jitter) {
    // All heights are rises above the receiver. The first tap is as high as the highest blocker.
    float seen = 0.0, upper = 1e30, last = 1e30, t = 1.0, i = count;
    bool blocked;
    do {
        float next = i > 1.0 ? (i - 1.0 + jitter) / count : 0.0;
        float ray = top * t, lower = top * 0.5 * (t + next);  // a tap answers for a stretch
        float surface = blocker_rise(r, r.position + way * t);
        // From open space, what is above this stretch is already behind; on a surface it may rise.
        if (surface > (seen > 0.0 ? last : upper) + r.bias) surface = seen;
        bool met = surface > lower && surface <= upper + r.bias;
        bool crossed = seen > 0.0 && surface > ray;  // it was above a surface, and now is under
        blocked = met || crossed;
        seen = surface;
        upper = lower;
        last = ray;
        t = next;
    } while (--i >= 0.0 && !blocked);
    return blocked;
}

Shadow shadow(Receiver r, ivec2 pixel) {
    float radius = search_radius(r), centre_rise, hard = hard_test(r, centre_rise);
    if (radius <= MIN_SOFT_TEXELS || in_hard_umbra(r, hard, centre_rise)) return Shadow(hard, false);

    // As in the sweep, a narrow penumbra gets fewer rays and steps, and neighbours share their rays.
    float sharers = share_samples(r, sharpest_radius(r, radius, centre_rise));
    float wanted = useful_taps(r, radius, max(float(rays * steps) / 64.0, 4.0));
    float effort = min(sqrt(wanted / float(rays * steps)), 1.0);
    float own_rays = ceil(effort * float(rays) * inversesqrt(sharers));
    float count = max(round(effort * float(steps)) - 1.0, 1.0), hidden = 0.0, number = 0.0;
    vec3 noise = pixel_noise(pixel);
    do {
        vec2 way = rim_of(r, direction(GOLDEN_ANGLE * number + 2.0 * PI * noise.x));
        way *= radius * sqrt((number + noise.y) / own_rays);
        float jitter = fract(0.754878 * number + noise.z) - 0.5;
        bool blocked = is_blocked(r, way, radius / penumbra_scale, count, jitter);
        take_note(NOTE_TEST, vec3(r.position + way, !blocked));
        hidden += float(blocked);
    } while (++number < own_rays);
    return Shadow(1.0 - hidden / own_rays, true);
}
