// Fills the tiles that need no work and are not lit: with the last frame's shadow, or else with umbra.

#if REUSES
#include "history/steadied.glsl"

uniform sampler2D tile_shapes;
#endif

vec4 kernel(ivec2 pixel) {
#if REUSES
    vec2 between;
    float last = steadied_at(past_of(pixel).uv, between).x;
    return vec4(last * texelFetch(tile_shapes, pixel / MASK_TILE, 0).g);
#else
    return vec4(0.0);
#endif
}
