// The cut: the height that parts the upper layer from the lower one.

#include "shadow/map.glsl"

uniform sampler2D cut;  // a weighted sum of the heights that receivers ask for, and the weight

// 0 where no wide penumbra needs layers.
float cut_height(vec2 position) {
    vec2 sums = textureLod(cut, position * map_texel, 0.0).xy;
    return sums.y > 0.0 ? sums.x / sums.y : 0.0;
}
