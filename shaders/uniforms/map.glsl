// The constants of one shadow view's map space. None depends on the camera, so a pass that
// includes no other block is skipped while only the camera moves.

layout(std140) uniform MapUniforms {
    vec4 outline_axes;       // of the light's outline: see shadow/outline.glsl
    vec2 corner_tangents;    // of a perspective map's first corner
    float sphere_radius;     // of a bulb; 0 for any other light
    bool outline_is_square;
    vec3 scene_floor;        // a plane under the scene: height = scene_floor . (x, y, 1)
    float map_size;          // in texels
    vec3 scene_ceiling;      // a plane over it, likewise
    float map_texel;         // 1 / map_size
    vec2 texel_heights;      // a texel's width as a height, at the far and near planes
    float texel_width;       // in metres; for a spot, one metre from the light
    float penumbra_scale;    // texels of penumbra radius per unit of height; 0 for a light of no size
    float far_over_near;     // 1 for a sun
    float edge_texels;       // the setting flood.edge_texels
};
