// For each pixel: the way to where it was, how far that can be trusted, and its inverse depth.

#include "frame/gbuffer.glsl"
#include "uniforms/history.glsl"

uniform sampler2D gbuffer_motion, motion;

const float DEPTH_TOLERANCE = 0.02;  // of the depth; past it, the last frame showed something else there

vec4 kernel(ivec2 pixel) {
    vec2 centre = vec2(pixel) + 0.5;
    float depth = fetch(gbuffer_depth, pixel).r;
    vec4 sky = last_pixel_from_offset * vec4(pixel_ray(pixel), 0.0);
    vec3 moved = depth > 0.0 ? fetch(gbuffer_motion, pixel).xyz : vec3(sky.xy / sky.w - centre, 0.0);

    vec2 uv = (centre + moved.xy) * target_texel;
    float was = textureLod(motion, uv, 0.0).w;
    float mismatch = abs(was - moved.z) / max(DEPTH_TOLERANCE * moved.z, 1e-7);
    bool in_picture = has_past && uv == clamp(uv, 0.0, 1.0);
    vec3 past = in_picture ? vec3(moved.xy, clamp(2.0 - 2.0 * mismatch, 0.0, 1.0)) : vec3(0.0, 0.0, -1.0);
    return vec4(past, depth > 0.0 ? min(1.0 / depth, 6e4) : 0.0);
}
