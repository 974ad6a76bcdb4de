// The tiles that need the sweep, by its flood.

#include "shadow/tile_verdicts.glsl"
#include "techniques/cone.glsl"

uniform float sure_reach;  // in texels: within it, the flood has passed over no seed
uniform float search_beyond;  // see highest.glsl

bool is_clear(vec2 position, float extent, float lowest) {
    if (tile_radius(position, extent, lowest) > search_beyond) return false;
    // Gaps are between whole cells, so that of another point may be a cell's diagonal less.
    extent += 1.5 * float(CELL);
    Seed seed = cone_seed(position);
    float radius = max(penumbra_scale * (seed.height - lowest), 0.0);
    radius += SHAPED == 1 && outline_is_square ? extent / max(min(outline_axes.x, outline_axes.w), THINNEST) : extent;
    return extent < sure_reach && (!exists(seed) || gap_to(seed, float(CELL), position) > radius);
}
