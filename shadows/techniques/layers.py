"""The sweep's lower layers: two cuts by height, what lies under them, and solids' thickness."""

from dataclasses import replace

from shadows.gpu.passes import MASK_TILE, Blend, Draw, Format, Pass, Target, blocks, reading
from shadows.settings import Settings
from shadows.techniques.flood import CELL_FLOOD, edge_cells, flood_passes
from shadows.techniques.inputs import MAP_READS

CUTS = Target("cuts", Format.VECTOR4, smooth=True)
LAYERS = Target("layers", Format.VECTOR4)
LOWER_FLOODS = Target("middle_flood", Format.VECTOR4), Target("lowest_flood", Format.VECTOR4)

_LEAST_RADIUS = 8  # texels; one layer is enough for a narrower penumbra
_LEAST_BOUND = (
    0.75 * _LEAST_RADIUS
)  # a seed stands for a whole cell, so it may seem a little higher
_LAYER_TEXEL = 2  # as in cut.glsl
_COLUMNS, _ROWS = 160, 90  # of the receivers that place the cut


def layer_passes(settings: Settings, sweep: Pass) -> list[Pass]:
    """They follow the upper layer's flood. `sweep` has the defines and the reads that find it."""
    size = blocks(settings.map_extent, _LAYER_TEXEL)
    cut = Pass(
        "cuts",
        blocks(size, MASK_TILE),  # so that it is also the mask of the draw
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
    # Each lower layer is a depth map too, so the same shaders find its edges and flood them.
    passes, cell = [cut, draw], _LAYER_TEXEL * sweep.defines["CELL"]
    steps = [step // _LAYER_TEXEL for step in settings.flood.steps if step > 1] or [1]
    for channel, target in enumerate(LOWER_FLOODS):
        name = target.name.removesuffix("_flood")
        seeds = edge_cells(settings, f"{name} seeds", cell, target.name)
        seeds = seeds.also_reading(light_depth=LAYERS.name).also_defining(DEPTH_CHANNEL=channel)
        passes += flood_passes(seeds, CELL_FLOOD, steps, name=f"{name} flood", NEAREST=0)
    return [replace(step, per_view=True, kept=True) for step in passes]
