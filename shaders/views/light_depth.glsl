// The occluder target's alpha: white is near the light.

#include "views/map_view.glsl"

vec3 paint(vec2 position, float span) {
    return vec3(1.0 - textureLod(occluders, position * map_texel, 0.0).a);
}
