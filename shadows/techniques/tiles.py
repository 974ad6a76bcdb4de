"""Skips the tiles of the picture that are fully lit, fully dark, or as in the last frame."""

from collections.abc import Sequence
from dataclasses import replace

from shadows.gpu.passes import MASK_TILE, Format, Pass, Target, Uniforms, reading, tile_count
from shadows.settings import Settings
from shadows.techniques.inputs import GBUFFER_DEPTH, SHADOW_TILES, VISIBILITY
from shadows.techniques.technique import receiver_pass

_SHAPES = Target("tile_shapes", Format.VECTOR4)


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
    shapes = Pass(
        "tile shapes", size, (_SHAPES,), "shadow/tile_shapes.glsl", defines=side, reads=depth
    )
    tiles = receiver_pass(settings, "shadow tiles", SHADOW_TILES, shader, uniforms)
    tiles = replace(tiles, size=size, defines={**first.defines, **side})
    masked = [replace(step, mask=SHADOW_TILES.name, fill=1.0) for step in passes]
    settled = Pass("settled tiles", first.size, (VISIBILITY,), "shadow/settled.glsl")
    settled = replace(settled, mask=SHADOW_TILES.name, mask_sign=-1)
    return [shapes, tiles.also_reading(_SHAPES, **first.reads), *masked, settled]
