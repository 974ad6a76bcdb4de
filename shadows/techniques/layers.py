"""The sweep's lower layers: two cuts by height, what lies under them, and solids' thickness."""

from dataclasses import replace

from shadows.gpu.passes import MASK_TILE, Blend, Draw, Format, Pass, Target, reading, tile_count
from shadows.settings import Settings
from shadows.techniques.flood import flood_passes
from shadows.techniques.inputs import MAP_READS

CUTS = Target("cuts", Format.VECTOR4, smooth=True)
LAYERS = Target("layers", Format.VECTOR4)
LOWER_FLOOD = Target("lower_flood", Format.VECTOR4)

_LEAST_RADIUS = 8  # texels; one layer is enough for a narrower penumbra
# A seed stands for a whole cell, so it may seem a little higher than it is.
_LEAST_BOUND = 0.75 * _LEAST_RADIUS
_LAYER_TEXEL, _LOWER_CELL = 2, 16  # as in cut.glsl and lower_seed.glsl
_COLUMNS, _ROWS = 160, 90  # of the receivers that place the cut


def layer_passes(settings: Settings, sweep: Pass) -> list[Pass]:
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
        (LAYERS, Target("layers_mask", Format.DEPTH, scratch=True)),
        "scene/layers.frag",
        reads=MAP_READS | reading(CUTS),
        mask=CUTS.name,
        draw=Draw(clear=(1, 1, 1, 1), blend=Blend.LEAST, least_radius=_LEAST_BOUND),
    )
    seeds = Pass(
        "lower seeds",
        tile_count(settings.map_extent, _LOWER_CELL),
        (LOWER_FLOOD,),
        "techniques/sweep/lower_seeds.glsl",
        reads=reading(CUTS, LAYERS),
    )
    steps = [step // _LAYER_TEXEL for step in settings.flood.steps if step > 1] or [1]
    flood = flood_passes(seeds, "techniques/sweep/lower_flood.glsl", steps, name="lower flood")
    return [replace(step, per_view=True, kept=True) for step in (cut, draw, *flood)]
