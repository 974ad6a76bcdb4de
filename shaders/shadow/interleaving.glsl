// Interleaved sampling: in a penumbra, neighbouring pixels take different samples, and denoise.glsl
// gathers them with a filter that is as wide as the penumbra allows.

#include "uniforms/frame.glsl"

const float WIDEST_SHARED = 15.0;  // the radius in pixels past which no more neighbours take part
const float LEAST_FILTERED = 3.0;  // the radius under which the filter has no more pixels than unknowns
const float SHARED_PART = 0.47;    // of a radius: so many pixels in a row split the samples
const int USUAL_RADII = 0x66;      // six pixels each way, until a technique says what they are

// What the filter is told of the pixel: the bits of its inverse depth, of which the last eight hold the
// penumbra's radii in pixels, across and up. As one number they take one register through the taps.
int filter_guide = USUAL_RADII;

void begin_sharing(float depth) {
    filter_guide = (floatBitsToInt(depth > 0.0 ? 1.0 / depth : 0.0) & ~255) | USUAL_RADII;
}

void set_shared_radii(ivec2 radii) {
    filter_guide = (filter_guide & ~255) | radii.x | (radii.y << 4);
}

vec2 radii_in(int guide) {
    return vec2(ivec2(guide, guide >> 4) & 15);
}

bvec2 filtered_axes() {
    return greaterThanEqual(radii_in(filter_guide), vec2(LEAST_FILTERED));
}

// Three numbers from 0 to 1, each spread evenly over any block of pixels. They are rank-1 lattices, whose
// steps were searched for to leave the least of their harmonics and products in what the filter passes.
vec3 pixel_noise(ivec2 pixel) {
    const mat2x3 STEPS = mat2x3(0.2882, 0.4402, 0.3819, 0.4524, 0.7460, 0.6659);
    // Where no filter follows, noise would stay as grain.
    return fract(STEPS * vec2(pixel) * float(any(filtered_axes())) + phase.xyx + 0.5);
}

// How many pixels split the samples of a penumbra with these radii.
float share_within(vec2 radii) {
    radii = min(radii, WIDEST_SHARED);
    set_shared_radii(ivec2(radii));
    vec2 block = max(SHARED_PART * radii, 1.0);
    return block.x * block.y;
}

// The pixel's place among those, from 0 to `sharers`.
float interleave_index(ivec2 pixel, float sharers) {
    return sharers * pixel_noise(pixel).x;
}
