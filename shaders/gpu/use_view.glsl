// It follows the pass's own code, so it loads only the blocks which that has included.

#include "gpu/atlas.glsl"
#include "gpu/view.glsl"
#include "uniforms/atlas.glsl"

void use_view(int view) {
    view_index = view;
    atlas_row = floor(mod(float(view) + 0.5, atlas_rows));
    atlas_share = 1.0 / atlas_rows;
#ifdef HAS_MAP_UNIFORMS
    load_map_uniforms();
#endif
#ifdef HAS_VIEW_UNIFORMS
    load_view_uniforms();
#endif
}
