// Where shadows may change while the light stands still.

#include "frame/light.glsl"
#include "uniforms/history.glsl"

// Whether anything that moves lies in the cone toward the light, from any point within `extent` of this one.
bool is_under_a_mover(vec3 offset, float extent) {
    vec3 way = toward_light(offset);
    bool found = false;
    int i = 0;
    do {
        vec3 away = movers[i].xyz - offset;
        float t = max(dot(away, way) / dot(way, way), 0.0);
        found = found || distance(away, t * way) < movers[i].w + t * light_radius + extent;
    } while (float(++i) < mover_count);
    return found && mover_count > 0.0;
}
