// The first release's names, for shaders that include the library by its first paths.

#define passes is_lit
#define dealt interleaved
#define can_deal can_interleave
#define seat interleave_index
#define TEAM BLOCK_PIXELS
#define MIN_DEALT_PIXELS 5.0
#define MAX_RADIUS_SHARE MAX_RADIUS_FRACTION
#define disc_share disc_fraction
#define surface_color gbuffer_albedo
#define surface_normal gbuffer_normal
#define surface_facet gbuffer_geometric_normal
#define surface_depth gbuffer_depth
#define surface_texel gbuffer_texel
#define surface_at gbuffer_at
