"""A coarse flood finds and bounds the penumbra, and a bit-mask sweep resolves it."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from pydantic import Field

from shadows.settings import FLOOD_VIEWS, PRESETS, Changes, Options, Preset, Settings
from shadows.techniques.flood import edge_cells, flood_passes, shown_steps, widest_followed
from shadows.techniques.technique import Technique, visibility_passes
from shadows.techniques.tiles import skipping_lit_tiles
from shadows.validation import Table

CELL = 8


class SweepBudget(Table):
    """The most taps that one result of the sweep may take."""

    spokes: int = Field(ge=1, le=256, description="Most spokes of the light behind each result")
    taps: int = Field(ge=1, le=128, description="Most depth taps along a spoke")
    density: float = Field(gt=0, le=1000, description="Taps per squared texel of a narrow radius")


class SweepOptions(Options):
    """Three budgets, and the choice among them."""

    section = "sweep"
    preset: Preset = Field(description="The budget that jfa-sweep uses")
    flood: bool = Field(description="Find and bound the penumbrae with the flood")
    fast: SweepBudget
    default: SweepBudget
    best: SweepBudget

    @property
    def budget(self) -> SweepBudget:
        return {"fast": self.fast, "default": self.default, "best": self.best}[self.preset]


def _gapless_reach(steps: Sequence[int]) -> int:
    """The distance up to which these steps can add up to every offset."""
    reach = 0
    for step in sorted(steps):
        if step <= 2 * reach + 1:
            reach += step
    return reach


class JfaSweep(Technique):
    """The project's own method; docs/algorithm.md derives it."""

    summary = "A coarse flood finds each penumbra; bit masks over the light resolve it."
    options = SweepOptions
    variations: ClassVar[Mapping[str, Changes]] = {
        "no-flood": {"sweep.flood": False},
        **{name: {"sweep.preset": name} for name in PRESETS},
    }
    choices: ClassVar[Mapping[str, Sequence[str]]] = {"sweep.preset": PRESETS}
    budgets = ("fast", "best")
    console_lacks = "integer and bit operations"
    flood_unit_texels = CELL

    def __init__(self, settings: Settings) -> None:
        options = settings.options(SweepOptions)
        floods = options.flood or settings.image.view in FLOOD_VIEWS
        budget = options.budget.model_dump()
        sweep, *denoise = visibility_passes(
            settings, "techniques/jfa_sweep.glsl", budget, sampled=True, CELL=CELL, FLOOD=floods
        )
        self.camera_passes = [sweep, *denoise]
        if not floods:
            return

        self.reach_texels = CELL * sum(settings.flood.steps)
        self.widest_texels = CELL * widest_followed(settings)
        self.light_passes = flood_passes(
            edge_cells(settings, "seeds", CELL, "seeds"),
            "techniques/cell_flood.glsl",
            shown_steps(settings),
            NEAREST=settings.flood.rule == "nearest",
        )
        self.flood_result = self.light_passes[-1].targets[0].name
        self.camera_passes = skipping_lit_tiles(
            settings,
            [sweep.also_reading(flood=self.flood_result), *denoise],
            "techniques/shadow_tiles.glsl",
            {"sure_reach": CELL * _gapless_reach(settings.flood.steps)},
        )
