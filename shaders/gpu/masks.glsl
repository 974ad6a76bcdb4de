// Which tiles of MASK_TILE² texels a masked pass draws.

#include "gpu/atlas.glsl"
#include "gpu/view.glsl"

uniform sampler2D tile_mask;  // its sign is MASK_SIGN where the pass draws
uniform sampler2D view_mask;  // a bit for each view that draws

bool is_wanted(ivec2 tile) {
    bool wanted = true;
#if TILE_MASKED
    int row = IN_ATLAS * int(atlas_row * view_size(tile_mask).y);
    wanted = texelFetch(tile_mask, tile + ivec2(0, row), 0).r * float(MASK_SIGN) > 0.0;
#endif
#if VIEW_MASKED
    wanted = wanted && has_own_bit(texelFetch(view_mask, tile, 0).r);
#endif
    return wanted;
}
