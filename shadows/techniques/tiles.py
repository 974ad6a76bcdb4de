"""Skips the tiles of the picture that are one plane, fully lit or fully dark."""

from collections.abc import Sequence
from dataclasses import replace

from shadows.gpu.passes import MASK_TILE, Format, Pass, Target, Uniforms, reading, tile_count
from shadows.settings import Settings
from shadows.techniques.inputs import GBUFFER_DEPTH, VISIBILITY
from shadows.techniques.technique import receiver_pass

_PLANE_TILES = Target("plane_tiles", Format.SINGLE)
_SHADOW_TILES = Target("shadow_tiles", Format.SINGLE)
_DARK_TILES = Target("dark_tiles", Format.SINGLE)


def skipping_tiles(
    settings: Settings, passes: Sequence[Pass], shader: str, uniforms: Uniforms | None = None
) -> list[Pass]:
    """The passes, masked, after those that make their mask.

    The shader includes shadow/tile_verdicts.glsl. It has the first pass's reads and defines.
    """
    if not settings.flood.skip_tiles:
        return list(passes)
    size, side = tile_count(settings.surface_size, MASK_TILE), {"TILE": MASK_TILE}
    depth, first = reading(GBUFFER_DEPTH), passes[0]
    planes = Pass(
        "plane tiles", size, (_PLANE_TILES,), "shadow/plane_tiles.glsl", defines=side, reads=depth
    )
    tiles = receiver_pass(settings, "shadow tiles", _SHADOW_TILES, shader, uniforms)
    tiles = replace(tiles, size=size, defines={**first.defines, **side})
    masked = [replace(step, mask=_SHADOW_TILES.name, fill=1.0) for step in passes]
    shader, verdicts = "shadow/dark_tiles.glsl", reading(_SHADOW_TILES)
    dark = Pass("dark tiles", size, (_DARK_TILES,), shader, reads=verdicts)
    umbra = Pass("umbra", first.size, (VISIBILITY,), "shadow/umbra.glsl", mask=_DARK_TILES.name)
    return [planes, tiles.also_reading(_PLANE_TILES, **first.reads), *masked, dark, umbra]
