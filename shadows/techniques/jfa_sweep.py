"""A coarse flood finds and bounds the penumbra, and a bit-mask sweep resolves it."""

from collections.abc import Sequence
from dataclasses import replace

from shadows.gpu.passes import MASK_TILE, Format, Pass, Target, blocks
from shadows.settings import FLOOD_VIEWS, Settings
from shadows.techniques.flood import edge_cells, flood_passes, shown_steps
from shadows.techniques.technique import Technique, visibility_passes

CELL = 8


def _gapless_reach(steps: Sequence[int]) -> int:
    """The distance up to which these steps can add up to every offset."""
    reach = 0
    for step in sorted(steps):
        if step <= 2 * reach + 1:
            reach += step
    return reach


class JfaSweep(Technique):
    summary = "A coarse flood finds each penumbra; bit masks over the light resolve it."
    console_lacks = "integer and bit operations"
    flood_unit_texels = CELL

    def __init__(self, settings: Settings) -> None:
        floods = settings.sweep.flood or settings.image.view in FLOOD_VIEWS
        budget = settings.sweep.budget.model_dump()
        sweep, *denoise = visibility_passes(
            settings, "techniques/jfa_sweep.glsl", budget, sampled=True, CELL=CELL, FLOOD=floods
        )
        self.camera_passes = [sweep, *denoise]
        if not floods:
            return

        self.light_passes = flood_passes(
            edge_cells(settings, "seeds", CELL, "seeds"),
            "techniques/cell_flood.glsl",
            shown_steps(settings),
            NEAREST=settings.flood.rule == "nearest",
        )
        self.flood_result = self.light_passes[-1].targets[0].name
        reads = {"flood": self.flood_result}
        self.camera_passes = [replace(sweep, reads=reads), *denoise]
        if settings.flood.skip_tiles:
            mask = Target("shadow_tiles", Format.SINGLE)
            tiles = Pass(
                "shadow tiles",
                blocks(settings.surface_size, MASK_TILE),
                (mask,),
                "techniques/shadow_tiles.glsl",
                uniforms={"sure_reach": CELL * _gapless_reach(settings.flood.steps)},
                defines={"CELL": CELL, "TILE": MASK_TILE},
                reads=reads,
            )
            masked = [replace(step, mask=mask.name, fill=1.0) for step in self.camera_passes]
            self.camera_passes = [tiles, *masked]
