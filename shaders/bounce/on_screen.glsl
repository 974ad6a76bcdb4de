// A pixel's ambient light, from the nearest four of gather.glsl that lie on its own surface.

#include "bounce/packing.glsl"
#include "frame/surface.glsl"

uniform sampler2D ambient_light;

Ambient ambient_of(ivec2 pixel, float depth, Surface s) {
    vec3 normal = gathering_normal(s.normal, s.leaf);
#if BOUNCE
    vec3 geometric = unpack_normal(gbuffer_at(gbuffer_geometric_normal, pixel).xy);
    vec3 point = pixel_ray(pixel) * depth;
    ivec2 last = (target_size - 1) / 2;
    Ambient sum = Ambient(vec3(0.0), vec3(0.0), 0.0);
    float total = 0.0;
    for (int i = 0; i < 4; i++) {
        ivec2 texel = min(pixel / 2 + ivec2(i & 1, i >> 1), last);
        vec2 near = 2.02 - abs(vec2(2 * texel - pixel));
        float other = gbuffer_at(gbuffer_depth, 2 * texel).r;
        float off_plane = dot(pixel_ray(2 * texel) * other - point, geometric) / (depth * pixel_width + 1e-20);
        float weight = near.x * near.y / (0.02 + min(off_plane * off_plane, 1e8));
        if (other == 0.0) weight = i == 0 ? 1e-6 : 0.0;  // its own texel is never empty
        Ambient there = unpack_ambient(texelFetch(ambient_light, texel, 0));
        sum.color += weight * light_toward(there, normal);
        sum.gradient += weight * there.gradient;
        sum.sky += weight * there.sky;
        total += weight;
    }
    return Ambient(sum.color / (total + dot(sum.gradient, normal)), sum.gradient / total, sum.sky / total);
#else
    return open_sky(normal);
#endif
}
