"""A coarse flood finds and bounds the penumbra, and a bit-mask sweep resolves it."""

from dataclasses import replace

from shadows.settings import FLOOD_VIEWS, Settings
from shadows.techniques.flood import edge_cells, flood_passes, shown_steps
from shadows.techniques.technique import Technique, visibility_passes

CELL = 8


class JfaSweep(Technique):
    summary = "A coarse flood finds each penumbra; bit masks over the light resolve it."
    console_lacks = "integer and bit operations"
    flood_unit_texels = CELL

    def __init__(self, settings: Settings) -> None:
        floods = settings.sweep.flood or settings.image.view in FLOOD_VIEWS
        budget = settings.sweep.budget.model_dump()
        sweep, *rest = visibility_passes(settings, "techniques/jfa_sweep.glsl", budget, True)
        if floods:
            self.light_passes = flood_passes(
                edge_cells(settings, "seeds", CELL, "seeds"),
                "techniques/cell_flood.glsl",
                shown_steps(settings),
                NEAREST=settings.flood.rule == "nearest",
            )
            self.flood_result = self.light_passes[-1].targets[0].name
            sweep = replace(sweep, reads={"flood": self.flood_result})
        defines = {**sweep.defines, "CELL": CELL, "FLOOD": floods}
        self.camera_passes = [replace(sweep, defines=defines), *rest]
