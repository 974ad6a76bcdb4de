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
    cells = edge_cells(settings, "pyramid cells", _CELL, cells_target)
    side = pyramid_side(settings.map_size)
    reads, shader = reading(seeds=cells_target), "shadow/pyramid/blocks.glsl"
    coarse = Pass("pyramid blocks", tile_count(cells.size, 8), (_COARSE,), shader, reads=reads)
    levels = Pass(
        "pyramid levels",
        (2 * side, 2 * side),
        (PYRAMID,),
        "shadow/pyramid/levels.glsl",
        reads=reads | reading(_COARSE),
    )
    return [cells, coarse, levels]


def pyramid_side(map_size: int) -> int:
    """The cells along a side of the finest level, rounded up to a power of two."""
    return 1 << ((map_size - 1) // _CELL).bit_length()


def using_pyramid(settings: Settings, passes: Sequence[Pass]) -> list[Pass]:
    """Visibility passes that include shadow/pyramid/search.glsl, with tiles skipped."""
    first, *rest = passes
    first = first.also_reading(PYRAMID)
    return skipping_tiles(settings, [first, *rest], "shadow/pyramid/tiles.glsl")
