"""Bloom: what is too bright for the picture glows round its edges, as it does in a lens."""

from shadows.gpu.passes import Format, Pass, Target, reading, tile_count
from shadows.settings import Settings

RADIANCE = Target("radiance", Format.HALFVECTOR4, smooth=True)  # the picture before its tone curve
REACH = 1 / 12  # of the picture's height

_BRIGHT = Target("bright", Format.HALFVECTOR4)
_GLOW = Target("bloom", Format.HALFVECTOR4, smooth=True)
_LEAST_ROWS = 64


def cell_of(settings: Settings) -> int:
    """Pixels along a texel of the glow. It is a power of two, and keeps the blur's taps few."""
    return 1 << max((settings.surface_size[1] // _LEAST_ROWS).bit_length() - 1, 1)


def bloom_passes(settings: Settings, lit: Target) -> list[Pass]:
    """From RADIANCE to the `lit` picture."""
    size, cell = settings.surface_size, {"CELL": cell_of(settings)}
    small, reach = tile_count(size, cell["CELL"]), {"reach": REACH}
    return [
        Pass(
            "bright", small, (_BRIGHT,), "frame/bright.glsl", defines=cell, reads=reading(RADIANCE)
        ),
        Pass("bloom", small, (_GLOW,), "frame/bloom.glsl", reach, reads=reading(_BRIGHT)),
        Pass(
            "tone map",
            size,
            (lit,),
            "frame/develop.glsl",
            defines=cell,
            reads=reading(RADIANCE, _GLOW),
        ),
    ]
