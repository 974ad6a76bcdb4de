"""The sweep's lower layers: two cuts by height, what lies under them, and solids' thickness."""

from dataclasses import replace

from shadows.gpu.passes import MASK_TILE, Draw, Format, Pass, Target, blocks, reading
from shadows.settings import Settings
from shadows.techniques.flood import CELL_FLOOD, edge_cells, flood_passes
from shadows.techniques.inputs import MAP_READS

CUTS = Target("cuts", Format.VECTOR4, smooth=True)
LAYERS = Target("layers", Format.VECTOR4)
LOWER_FLOODS = Target("middle_flood", Format.VECTOR4), Target("lowest_flood", Format.VECTOR4)

_LEAST_RADIUS = 8  # texels; one layer is enough for a narrower penumbra
_CUT_CELL = 32  # texels
_COLUMNS, _ROWS = 160, 90  # of the receivers that place the cut


def layer_passes(settings: Settings, sweep: Pass) -> list[Pass]:
    """They follow the upper layer's flood. `sweep` has the defines and the reads that find it."""
    cut = Pass(
        "cuts",
        blocks(settings.map_extent, _CUT_CELL),
        (CUTS,),
        "techniques/sweep/place_cut.glsl",
        sweep.uniforms,
        {**sweep.defines, "COLUMNS": _COLUMNS, "ROWS": _ROWS, "LEAST_RADIUS": _LEAST_RADIUS},
        sweep.reads,
        fill=0.0,
        splats=_COLUMNS * _ROWS,
    )
    tiles = _tiles_with_cut(settings, "cut tiles", MASK_TILE)
    draw = Pass(
        "layers",
        settings.map_extent,
        (LAYERS, Target("layers_mask", Format.DEPTH)),
        "scene/layers.frag",
        reads=MAP_READS | reading(CUTS),
        mask=tiles.targets[0].name,
        draw=Draw(clear=(1, 1, 1, 1), keeps_least=True, least_radius=_LEAST_RADIUS),
    )
    cell = 2 * sweep.defines["CELL"]
    blocks_of_cells = _tiles_with_cut(settings, "cut blocks", MASK_TILE * cell)
    passes = [cut, tiles, draw, blocks_of_cells]
    # Each lower layer is a depth map too, so the same shaders find its edges and flood them.
    steps = [step // 2 for step in settings.flood.steps if step > 1] or [1]
    for channel, target in enumerate(LOWER_FLOODS):
        name = target.name.removesuffix("_flood")
        seeds = edge_cells(settings, f"{name} seeds", cell, target.name)
        seeds = seeds.also_reading(light_depth=LAYERS.name).also_defining(DEPTH_CHANNEL=channel)
        _, *flood = flood_passes(seeds, CELL_FLOOD, steps, name=f"{name} flood", NEAREST=0)
        passes += [replace(seeds, mask=blocks_of_cells.targets[0].name, fill=0.0), *flood]
    # They follow the receivers, so they would seldom last for a second frame.
    return [replace(step, per_view=True, scratch=True) for step in passes]


def _tiles_with_cut(settings: Settings, name: str, side: int) -> Pass:
    size, mask = blocks(settings.map_extent, side), Target(name.replace(" ", "_"), Format.SINGLE)
    defines = {"TILE": side, "STEP": min(side, _CUT_CELL)}
    return Pass(name, size, (mask,), "techniques/sweep/cut_tiles.glsl", {}, defines, reading(CUTS))
