// Shows the light's square map in the middle of the picture. The including file defines `paint`.

#include "frame/tile_borders.glsl"
#include "techniques/light_map.glsl"

// `span` is the width of one pixel, in texels.
vec3 paint(vec2 position, float span);

// A dim relief of the scene, for the other views to draw on.
vec3 relief(vec2 position) {
    return vec3(0.05, 0.06, 0.08) + 0.3 * textureLod(occluders, position * map_texel, 0.0).b
        * (1.1 - linear_depth(height_at(position)));
}

vec4 kernel(ivec2 pixel) {
    float side = float(min(target_size.x, target_size.y));
    vec2 uv = (vec2(pixel) + 0.5 - 0.5 * vec2(target_size)) / side + 0.5;
    if (uv != clamp(uv, 0.0, 1.0)) return vec4(0.02, 0.02, 0.03, 1.0);
    return with_tile_borders(paint(floor(uv * map_size) + 0.5, map_size / side), uv.x, 1.0 / side);
}
