// It follows the pass's own code, so it loads only the blocks which that has included.

#include "gpu/atlas.glsl"
#include "gpu/view.glsl"
#include "uniforms/atlas.glsl"

void use_view(int view) {
    view_index = view;
    atlas_row = atlas_places[view].x;
    atlas_share = atlas_places[view].y;
#ifdef HAS_MAP_UNIFORMS
    load_map_uniforms();
#endif
#ifdef HAS_VIEW_UNIFORMS
    load_view_uniforms();
#endif
}
