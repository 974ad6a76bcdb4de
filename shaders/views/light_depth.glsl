// The light's depth, stretched over the scene: white is near the light.

#include "views/map_view.glsl"

vec3 paint(vec2 position, float span) {
    return vec3(closeness(position));
}
