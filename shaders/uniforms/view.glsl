// Where one shadow view lies, as the camera sees it. An offset is a position less the eye's.

layout(std140) uniform ViewUniforms {
    mat4 map_from_offset;
    mat4 offset_from_map;
    float fade_distance;  // from the camera, where shadows end
    float scene_texel;    // a texel of the single map of fit = "scene", in this view's texels
    bool has_maps;        // false if the light casts no shadow, so that its maps were not drawn
};
