// The occluder target's colour: position in red and green, coverage in blue; dimmer when deeper.

#include "views/map_view.glsl"

vec3 paint(vec2 position, float span) {
    vec4 occluder = textureLod(occluders, atlas_uv(position), 0.0);
    return vec3(decode_position(occluder.rg) * map_texel, 0.6) * occluder.b * (1.2 - occluder.a);
}
