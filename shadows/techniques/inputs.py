"""The targets that the renderer draws for every technique, and the one that it wants back."""

from shadows.gpu.passes import Format, Target, reading

GBUFFER_ALBEDO = Target("gbuffer_albedo", Format.COLOR)
GBUFFER_NORMAL = Target("gbuffer_normal", Format.RG32)
GBUFFER_GEOMETRIC_NORMAL = Target("gbuffer_geometric_normal", Format.RG32)
GBUFFER_DEPTH = Target("gbuffer_depth", Format.SINGLE)
MOTION = Target("motion", Format.HALFVECTOR4, smooth=True, history=True)  # see history/past.glsl
LIGHT_DEPTH = Target("light_depth", Format.DEPTH)
OCCLUDERS = Target("occluders", Format.VECTOR4)  # the 2007 target, drawn only if a pass reads it
VISIBILITY = Target("visibility", Format.SINGLE)
SHADOW_TILES = Target("shadow_tiles", Format.SINGLE)  # 0 where fully lit; see tile_verdicts.glsl
INDIRECT = Target("indirect", Format.VECTOR4)  # the light of the sky and of all bounces
ABSORBED = Target("absorbed", Format.VECTOR4)  # the share of that light which glass takes

MAP_READS = reading(LIGHT_DEPTH)  # of shadow/map.glsl
RECEIVER_READS = reading(GBUFFER_ALBEDO, GBUFFER_GEOMETRIC_NORMAL, GBUFFER_DEPTH)

# What a pass may draw, besides all that is opaque; see Draw.subject.
GLASS = "glass"
CASTERS = "casters"  # for a shader that needs no material but the alpha test
WIDE_PENUMBRAE = "wide penumbrae"  # the casters of the views in which a radius may be this wide:
WIDE_TEXELS = 6
