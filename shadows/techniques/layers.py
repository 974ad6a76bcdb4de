"""The sweep's lower layers: two cuts by height, what lies under them, and solids' thickness."""

from dataclasses import replace

from shadows.gpu.passes import MASK_TILE, Blend, Draw, Format, Pass, Target, reading, tile_count
from shadows.settings import Settings
from shadows.techniques.flood import CELL_FLOOD, flood_passes
from shadows.techniques.inputs import MAP_READS, WIDE_PENUMBRAE

CUTS = Target("cuts", Format.VECTOR4, smooth=True)
LAYERS = Target("layers", Format.VECTOR4)
LOWER_FLOOD = Target("lower_flood", Format.VECTOR4)

# In texels: one layer is enough for a narrower penumbra. It is more than WIDE_TEXELS, as a seed
# stands for a whole cell, and so may seem a little higher than it is.
_LEAST_RADIUS = 8
_LAYER_TEXEL, _LOWER_CELL = 2, 16  # as in cut.glsl
_COLUMNS, _ROWS = 128, 72  # of the receivers that place the cut


def layer_passes(settings: Settings, sweep: Pass, floods: bool) -> list[Pass]:
    """They follow the upper layer's flood. `sweep` has the defines and the reads that find it."""
    size = tile_count(settings.map_extent, _LAYER_TEXEL)
    cut = Pass(
        "cuts",
        tile_count(size, MASK_TILE),  # so that it is also the mask of the draw
        (CUTS,),
        "techniques/sweep/place_cut.glsl",
        sweep.uniforms,
        {**sweep.defines, "COLUMNS": _COLUMNS, "ROWS": _ROWS, "LEAST_RADIUS": _LEAST_RADIUS},
        sweep.reads,
        fill=0.0,
        splats=_COLUMNS * _ROWS,
        coarse=True,
    )
    draw = Pass(
        "layers",
        size,
        (LAYERS, Target("layers_mask", Format.DEPTH)),
        "scene/layers.frag",
        reads=MAP_READS | reading(CUTS),
        mask=CUTS.name,
        draw=Draw(clear=(1, 1, 1, 1), blend=Blend.LEAST, subject=WIDE_PENUMBRAE),
    )
    columns, rows = tile_count(settings.map_extent, _LOWER_CELL)
    seeds = Pass(
        "lower seeds",
        (2 * columns, rows),  # the middle layer's, and beside them the lowest's
        (LOWER_FLOOD,),
        "techniques/cell_seeds.glsl",
        defines={"CELL": _LOWER_CELL, "LOWER": 1},
        reads=reading(CUTS, LAYERS),
    )
    # Its cells are twice as wide as the upper layer's, and its penumbrae half as wide at most.
    steps = [step // 4 for step in settings.flood.steps if step >= 4] or [1]
    flood = flood_passes(seeds, CELL_FLOOD, steps, name="lower flood", NEAREST=0)
    return [replace(step, per_view=True, kept=True) for step in (cut, draw, *flood * floods)]
