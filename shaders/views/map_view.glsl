// Shows the light's square map in the middle of the picture. The including file defines `paint`.

#include "frame/tile_borders.glsl"
#include "shadow/map.glsl"

// `span` is the width of one pixel, in texels.
vec3 paint(vec2 position, float span);

// 1 at the scene's nearest point to the light and 0 at its furthest, if the scene is level enough
// to bound them. The map's own range of depth may be far longer.
float closeness_of(float height) {
    vec3 middle = vec3(vec2(0.5 * map_size), 1.0);
    float top = dot(scene_ceiling, middle) + dot(abs(scene_ceiling.xy), middle.xy);
    float bottom = dot(scene_floor, middle) - dot(abs(scene_floor.xy), middle.xy);
    float near = linear_depth(min(top, 1.0)), far = linear_depth(max(bottom, 0.0));
    return clamp((far - linear_depth(height)) / max(far - near, 1e-9), 0.0, 1.0);
}

float closeness(vec2 position) {
    return closeness_of(height_at(position));
}

// A dim relief of the scene, for the other views to draw on.
vec3 relief(vec2 position) {
    float covered = float(height_at(position) > 0.0);
    return vec3(0.05, 0.06, 0.08) + 0.3 * covered * (0.1 + closeness(position));
}

vec4 kernel(ivec2 pixel) {
    float side = float(min(target_size.x, target_size.y));
    vec2 uv = (vec2(pixel) + 0.5 - 0.5 * vec2(target_size)) / side + 0.5;
    if (uv != clamp(uv, 0.0, 1.0)) return vec4(0.02, 0.02, 0.03, 1.0);
    return with_tile_borders(paint(floor(uv * map_size) + 0.5, map_size / side), uv.x, 1.0 / side);
}
