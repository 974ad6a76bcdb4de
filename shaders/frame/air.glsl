// One face's part of a bulb's octahedron: 1 / the distance to the first blocker, or 0.
// For glass, that is in alpha, beside what the glass absorbs.

#include "frame/packing.glsl"
#include "uniforms/light.glsl"
#include "uniforms/map.glsl"
#include "uniforms/view.glsl"

uniform sampler2D air_depth;

vec4 kernel(ivec2 texel) {
    vec3 way = unpack_normal((vec2(texel) + 0.5) * target_texel);
    vec4 projected = map_from_offset * vec4(way, 0.0);
    vec2 position = projected.xy / projected.w;
    vec4 stored = textureLod(air_depth, position * map_texel, 0.0);
    float height = 1.0 - (TINTED == 1 ? stored.a : stored.r);
    vec4 blocker = offset_from_map * vec4(position, height, 1.0);
    bool is_own = projected.w > 0.0 && position == clamp(position, 0.0, map_size) && height > 0.0;
    float nearness = 1.0 / distance(blocker.xyz / blocker.w, light_place.xyz);
    return !is_own ? vec4(0.0) : TINTED == 1 ? vec4(1.0 - stored.rgb, nearness) : vec4(nearness);
}
