// Where the shadow views lie, as the camera sees them. An offset is a position less the eye's.

#include "gpu/view.glsl"

struct ShadowView {
    mat4 map_from_offset;
    mat4 offset_from_map;
    float scene_texel;
};

layout(std140) uniform ViewUniforms {
    float fade_distance;  // from the camera, where shadows end
    bool has_maps;        // false if the light casts no shadow, so that its maps were not drawn
    ShadowView shadow_views[8];
};

// Those of the view in use.
mat4 map_from_offset;
mat4 offset_from_map;
float scene_texel;  // a texel of the single map of fit = "scene", in this view's texels

#define HAS_VIEW_UNIFORMS
void load_view_uniforms() {
    ShadowView own = shadow_views[view_index];
    map_from_offset = own.map_from_offset, offset_from_map = own.offset_from_map;
    scene_texel = own.scene_texel;
}
