// The visibility pass. A technique includes this and defines `shadow`.

#include "shadow/cascades/blend.glsl"
#include "shadow/interleaving.glsl"
#include "shadow/receiver.glsl"

struct Shadow {
    float visibility;  // the fraction of the light that the receiver sees
    bool interleaved;  // this is only the pixel's part of the samples: denoise.glsl gathers them
};

// llvmpipe runs both sides of every `if`, and leaves only loops early, so costly work belongs in a
// loop. It also runs a `for` loop's body once more after the test has failed, and `do` spares that.
Shadow shadow(Receiver r, ivec2 pixel);

const float MIN_SOFT_TEXELS = 1.1;  // of radius; the hard test's own blend is about as wide
const float LEAST_TAPS = 16.0;      // of even the narrowest penumbra

// Whether a blocker too low for a penumbra hides all of the light, whatever lies above it.
bool in_hard_umbra(Receiver r, float hard, float rise) {
    return r.faces_light && hard == 0.0 && rise > 0.0 && penumbra_scale * rise <= MIN_SOFT_TEXELS;
}

// A narrow penumbra is no truer than the few texels that it spans, so more taps would be wasted.
// The count grows with the disc's area up to a radius of 3 texels, and then with its radius.
float useful_taps(Receiver r, float radius_texels, float density) {
    const float LEAF_TAPS = 24.0;  // foliage is grain already, so more would not show on it
    float taps = LEAST_TAPS + density * radius_texels * min(radius_texels, 3.0);
    return r.is_leaf ? min(taps, LEAF_TAPS * sqrt(density)) : taps;
}

uniform float denoise_pixels;  // of radius; the pixels of a narrower penumbra take all their own samples

// How many pixels are to split the samples of this penumbra. On a floor they are more across than up.
float share_samples(Receiver r, float radius_texels) {
    vec2 radii = radius_texels * r.spread;
    return share_within(float(DENOISE) * step(denoise_pixels, radii) * radii);
}

// Four probes look for low blockers, this many texels to each side of a receiver.
float probe_reach(Receiver r) {
    const float PROBE_PIXELS = 2.8;
    return PROBE_PIXELS * min(r.sides.x, r.sides.y);
}

// The radius of a blocker close by, if that is less. Gathering would blur its sharp shadow.
float sharper(float radius_texels, float rise) {
    return rise > 0.0 ? min(radius_texels, penumbra_scale * rise) : radius_texels;
}

// A probe passes over what would throw a penumbra of under a pixel. That is most often a lit wall beside the
// receiver. If it is a blocker, the pixels under it end the gathering themselves.
float sharpest_radius(Receiver r, float radius_texels, float centre_rise) {
    float radius = sharper(radius_texels, centre_rise), pixel_texels = min(r.sides.x, r.sides.y);
    for (int i = 0; i < 4; i++) {
        float rise = blocker_rise(r, r.position + 2.0 * probe_reach(r) * vec2(QUAD_X[i], QUAD_Y[i]));
        if (penumbra_scale * rise > pixel_texels) radius = sharper(radius, rise);
    }
    return radius;
}

// The technique's result, with the surface's own horizon, and the fade at the shadows' far end.
// A receiver that is not `wanted` costs the technique no work.
Shadow resolved_shadow(Receiver r, ivec2 pixel, bool wanted) {
    r.in_map = r.in_map && wanted && r.above_horizon > 0.0 && r.distance < fade_distance;
    Shadow result = Shadow(1.0, false);
    if (r.in_map) {
#if WIDE_ANGLE
        turn_the_corner(r);
#endif
        r.least_rise = max(r.least_rise, groove_depth(r));
        result = shadow(r, pixel);
        result.visibility = mix(result.visibility, 1.0, fade(r));
    }
    return Shadow(r.depth > 0.0 ? min(result.visibility, r.above_horizon) : 1.0, result.interleaved);
}

vec4 kernel(ivec2 pixel) {
    Receiver r = receiver_at(pixel);
    begin_sharing(r.depth);
#if CASCADED
    float level = level_at(pixel);
    Shadow result = resolved_shadow(r, pixel, is_served(level, pixel));
#else
    Shadow result = resolved_shadow(r, pixel, true);
#endif
    if (!result.interleaved) set_shared_radii(ivec2(0));
    take_note(NOTE_SHARED, vec3(filtered_axes(), 0.0));
#if CASCADED
    return view_result(level, pixel, result.visibility, intBitsToFloat(filter_guide));
#else
    return vec4(result.visibility, intBitsToFloat(filter_guide), 0.0, 0.0);
#endif
}
