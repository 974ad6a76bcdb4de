// How the views of a light add up to one result. A target starts at 1, full light, and each view
// takes away its part of the shadow.

#include "frame/gbuffer.glsl"
#include "gpu/masks.glsl"

uniform sampler2D cascade_level;

// How much of this pixel is the running view's.
float view_weight(float level, ivec2 pixel) {
#if XBOX  // the console cannot blend floats, so it dithers
    level = floor(level + fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403))));
#endif
    return max(1.0 - abs(level - float(view_index)), 0.0);
}

float level_at(ivec2 pixel) {
#if CASCADED
    return gbuffer_at(cascade_level, pixel).r;
#else
    return 0.0;
#endif
}

bool view_serves_tile(ivec2 tile) {
#if CASCADED
    return has_own_bit(texelFetch(view_mask, tile, 0).r);
#else
    return true;
#endif
}

// What the view writes. `extra` cannot be blended, so the view with the larger part supplies it.
vec4 view_result(float level, ivec2 pixel, float visibility, float extra) {
#if CASCADED && !XBOX
    bool is_main = floor(level + 0.5) == float(view_index);
    return vec4(view_weight(level, pixel) * (visibility - 1.0), is_main ? extra : 0.0, 0.0, 0.0);
#else
#if CASCADED
    if (view_weight(level, pixel) == 0.0) discard;
#endif
    return vec4(visibility, extra, 0.0, 0.0);
#endif
}
