// How the views of a light add up to one result. A target starts at 1, full light, and each view
// takes away its part of the shadow.

#include "frame/gbuffer.glsl"
#include "gpu/masks.glsl"

uniform sampler2D cascade_level;

// How far the pixel's level is from the running view's.
float level_gap(float level, ivec2 pixel) {
#if XBOX  // the console cannot blend floats, so it dithers
    level = floor(level + fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403))));
#endif
    return abs(level - float(view_index));
}

// Whether its weight is above 0. A kernel that asked for the weight would hold it in a register to its end.
bool is_served(float level, ivec2 pixel) {
    return level_gap(level, pixel) < 1.0;
}

// How much of this pixel is the running view's.
float view_weight(float level, ivec2 pixel) {
    return max(1.0 - level_gap(level, pixel), 0.0);
}

// Whether it has the larger part, or of two equal parts the finer.
bool is_main_view(float level) {
    float above = level - float(view_index);
    return above >= -0.5 && above < 0.5;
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
    return vec4(view_weight(level, pixel) * (visibility - 1.0), is_main_view(level) ? extra : 0.0, 0.0, 0.0);
#else
#if CASCADED
    if (!is_served(level, pixel)) discard;
#endif
    return vec4(visibility, extra, 0.0, 0.0);
#endif
}
