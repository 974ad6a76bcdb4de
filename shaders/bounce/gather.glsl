// The ambient light of every second pixel, across and up.

#include "bounce/packing.glsl"
#include "bounce/probes.glsl"
#include "frame/gbuffer.glsl"

vec4 kernel(ivec2 texel) {
    ivec2 pixel = 2 * texel;
    float depth = gbuffer_at(gbuffer_depth, pixel).r;
    for (int i = 1; i < 4 && depth == 0.0; i++) {  // a rope before the sky may have no other texel
        pixel = 2 * texel + ivec2(i & 1, i >> 1);
        depth = gbuffer_at(gbuffer_depth, pixel).r;
    }
    if (depth == 0.0) return vec4(0.0);
    vec3 geometric = unpack_normal(gbuffer_at(gbuffer_geometric_normal, pixel).xy);
    vec3 normal = unpack_normal(gbuffer_at(gbuffer_normal, pixel).xy);
    normal = gathering_normal(normal, leaf_of(gbuffer_at(gbuffer_albedo, pixel)));
    return pack_ambient(ambient_at(pixel_ray(pixel) * depth, geometric, normal), normal);
}
