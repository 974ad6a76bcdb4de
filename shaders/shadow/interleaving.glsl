// Interleaved sampling: in a penumbra, neighbouring pixels take different samples, and denoise.glsl
// gathers them with a filter that is as wide as the penumbra allows.

#include "uniforms/frame.glsl"

const float WIDEST_SHARED = 15.0;  // the radius in pixels past which no more neighbours take part
const float LEAST_FILTERED = 3.0;  // the radius under which the filter has no more pixels than unknowns
const float SHARED_PART = 0.47;    // of a radius: so many pixels in a row split the samples
const vec2 USUAL_RADII = vec2(6.0);  // until a technique says what they are

vec2 shared_radii = USUAL_RADII;  // the penumbra's, in pixels across and up

// Three numbers from 0 to 1, each spread evenly over any block of pixels. They are rank-1 lattices, whose
// steps were searched for to leave the least of their harmonics and products in what the filter passes.
vec3 pixel_noise(ivec2 pixel) {
    const mat2x3 STEPS = mat2x3(0.2882, 0.4402, 0.3819, 0.4524, 0.7460, 0.6659);
    bool is_filtered = max(shared_radii.x, shared_radii.y) >= LEAST_FILTERED;  // if not, noise would stay as grain
    return fract(STEPS * vec2(pixel) * float(is_filtered) + phase.xyx + 0.5);
}

// How many pixels split the samples of a penumbra with these radii.
float share_within(vec2 radii) {
    shared_radii = min(radii, WIDEST_SHARED);
    vec2 block = max(SHARED_PART * shared_radii, 1.0);
    return block.x * block.y;
}

// The pixel's place among those, from 0 to `sharers`.
float interleave_index(ivec2 pixel, float sharers) {
    return sharers * pixel_noise(pixel).x;
}

// The radii travel to the filter in the last eight bits of the pixel's inverse depth.
float with_shared_radii(float nearness) {
    ivec2 whole = ivec2(shared_radii);
    return intBitsToFloat((floatBitsToInt(nearness) & ~255) | whole.x | (whole.y << 4));
}

float shared_radius_in(float nearness, int axis) {
    return float((floatBitsToInt(nearness) >> (4 * axis)) & 15);
}
