// The shadows, tinted by the cascade that serves each pixel. Cascade 0, the widest, is red.

#include "frame/gbuffer.glsl"
#include "frame/tile_borders.glsl"
#include "shadow/cascades/blend.glsl"

uniform sampler2D visibility;

const vec3 TINTS[4] = vec3[](vec3(1.0, 0.45, 0.4), vec3(1.0, 0.85, 0.35),
                             vec3(0.45, 0.9, 0.5), vec3(0.45, 0.65, 1.0));

vec3 tint(float cascade) {
    return TINTS[int(mod(cascade, 4.0))] * (cascade < 4.0 ? 1.0 : 0.7);
}

vec4 kernel(ivec2 pixel) {
    float level = max(level_at(pixel), 0.0), up = unpack_normal(fetch(gbuffer_normal, pixel).xy).y;
    vec3 color = mix(tint(floor(level)), tint(ceil(level)), fract(level));
    color *= 0.35 + 0.1 * up + 0.55 * fetch(visibility, pixel).r;
    if (fetch(gbuffer_depth, pixel).r == 0.0) color = vec3(0.08, 0.09, 0.11);
    return with_tile_borders(color, (float(pixel.x) + 0.5) * target_texel.x, target_texel.x);
}
