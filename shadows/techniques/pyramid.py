"""The min–max pyramid, with which the rivals bound their search and skip their tiles."""

from collections.abc import Sequence

from shadows.gpu.passes import Format, Pass, Target, reading, tile_count
from shadows.settings import Settings
from shadows.techniques.flood import edge_cells
from shadows.techniques.tiles import skipping_tiles

PYRAMID = Target("pyramid", Format.SINGLE)

_CELL = 8  # texels along a side of the finest level's cells
_COARSE = Target("coarse_bounds", Format.VECTOR4)


def pyramid_passes(settings: Settings, cells_target: str = "pyramid_cells") -> list[Pass]:
    """Bounds over cells of 8² texels, then of 64², and from those two all the levels."""
    cells, side = edge_cells(settings, "pyramid cells", _CELL, cells_target), pyramid_side(settings)
    reads, shader = reading(seeds=cells_target), "shadow/pyramid/blocks.glsl"
    coarse = Pass("pyramid blocks", tile_count(cells.size, 8), (_COARSE,), shader, reads=reads)
    levels = Pass(
        "pyramid levels",
        (2 * side, 2 * side),
        (PYRAMID,),
        "shadow/pyramid/levels.glsl",
        defines={"PYRAMID_SIDE": side},
        reads=reads | reading(_COARSE),
    )
    return [cells, coarse, levels]


def pyramid_side(settings: Settings) -> int:
    """The cells along a side of the finest level, rounded up to a power of two."""
    return 1 << (tile_count(settings.map_extent, _CELL)[0] - 1).bit_length()


def using_pyramid(settings: Settings, passes: Sequence[Pass]) -> list[Pass]:
    """Visibility passes that include shadow/pyramid/search.glsl, with tiles skipped."""
    first, *rest = passes
    first = first.also_reading(PYRAMID).also_defining(PYRAMID_SIDE=pyramid_side(settings))
    return skipping_tiles(settings, [first, *rest], "shadow/pyramid/tiles.glsl")
