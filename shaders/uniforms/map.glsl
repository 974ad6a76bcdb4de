// The constants of map space. None depends on the camera, so a pass that includes no other block is
// skipped while only the camera moves.

#include "gpu/view.glsl"

struct MapSpace {
    vec3 scene_floor;
    float texel_width;
    vec3 scene_ceiling;
    float penumbra_scale;
    vec2 corner_tangents;
    vec2 texel_heights;
    float far_over_near;
};

layout(std140) uniform MapUniforms {
    vec4 outline_axes;       // of the light's outline: see shadow/outline.glsl
    float sphere_radius;     // of a bulb; 0 for any other light
    bool outline_is_square;
    float map_size;          // in texels
    float map_texel;         // 1 / map_size
    float edge_texels;       // the setting flood.edge_texels
    float pyramid_side;      // cells along the finest level of its min–max pyramid
    MapSpace map_spaces[8];
};

// Those of the view in use.
vec3 scene_floor;      // a plane under the scene: height = scene_floor . (x, y, 1)
vec3 scene_ceiling;    // a plane over it, likewise
vec2 corner_tangents;  // of a perspective map's first corner
vec2 texel_heights;    // a texel's width as a height, at the far and near planes
float texel_width;     // in metres; for a spot, one metre from the light
float penumbra_scale;  // texels of penumbra radius per unit of height; 0 for a light of no size
float far_over_near;   // 1 for a sun

#define HAS_MAP_UNIFORMS
void load_map_uniforms() {
    MapSpace own = map_spaces[view_index];
    scene_floor = own.scene_floor, scene_ceiling = own.scene_ceiling;
    corner_tangents = own.corner_tangents, texel_heights = own.texel_heights;
    texel_width = own.texel_width, penumbra_scale = own.penumbra_scale, far_over_near = own.far_over_near;
}
