"""The targets that the renderer draws for every technique, and the one that it wants back."""

from shadows.gpu.passes import Format, Target, reading
from shadows.settings import Settings

GBUFFER_ALBEDO = Target("gbuffer_albedo", Format.COLOR)
GBUFFER_NORMAL = Target("gbuffer_normal", Format.RG32)
GBUFFER_GEOMETRIC_NORMAL = Target("gbuffer_geometric_normal", Format.RG32)
GBUFFER_DEPTH = Target("gbuffer_depth", Format.SINGLE)
LIGHT_DEPTH = Target("light_depth", Format.DEPTH)
OCCLUDERS = "occluders"  # the 2007 target, which is drawn only if some pass reads it
VISIBILITY = Target("visibility", Format.SINGLE)

RECEIVER_READS = reading(GBUFFER_ALBEDO, GBUFFER_GEOMETRIC_NORMAL, GBUFFER_DEPTH)


def map_reads(settings: Settings) -> dict[str, str]:
    """What shadow/map.glsl reads. On the console, depth comes from the occluder target's alpha."""
    return reading(occluders=OCCLUDERS) if settings.xbox.enabled else reading(LIGHT_DEPTH)


def wide_format(settings: Settings) -> Format:
    """Four floats a texel, or four halves on the console, which has no 128-bit target."""
    return Format.HALFVECTOR4 if settings.xbox.enabled else Format.VECTOR4
