// The target that scene/layers.frag draws.

#include "uniforms/map.glsl"

uniform sampler2D layers;

// The heights of the middle layer and of the lowest.
vec2 lower_tops(vec2 position) {
    return 1.0 - textureLod(layers, position * map_texel, 0.0).rg;
}
