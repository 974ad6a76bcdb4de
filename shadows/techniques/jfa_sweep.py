"""A coarse flood finds and bounds the penumbra, and a bit-mask sweep resolves it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from pydantic import Field

from shadows.gpu.passes import MASK_TILE, Format, Pass, Target, blocks, reading
from shadows.settings import FLOOD_VIEWS, PRESETS, Changes, Options, Preset, Settings
from shadows.techniques.flood import edge_cells, flood_passes, shown_steps, widest_followed
from shadows.techniques.inputs import GBUFFER_DEPTH
from shadows.techniques.technique import Technique, receiver_pass, visibility_passes
from shadows.validation import Table

CELL = 8

_PLANE_TILES = Target("plane_tiles", Format.SINGLE)
_SHADOW_TILES = Target("shadow_tiles", Format.SINGLE)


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
        self.camera_passes = [sweep.also_reading(flood=self.flood_result), *denoise]
        if settings.flood.skip_tiles:
            masked = [replace(s, mask=_SHADOW_TILES.name, fill=1.0) for s in self.camera_passes]
            self.camera_passes = [*self._tile_passes(settings), *masked]

    def _tile_passes(self, settings: Settings) -> list[Pass]:
        """The passes that find the tiles of the picture that need the sweep."""
        size, side = blocks(settings.surface_size, MASK_TILE), {"TILE": MASK_TILE}
        shader, depth = "shadow/plane_tiles.glsl", reading(GBUFFER_DEPTH)
        planes = Pass("plane tiles", size, (_PLANE_TILES,), shader, defines=side, reads=depth)
        sure = {"sure_reach": CELL * _gapless_reach(settings.flood.steps)}
        shader = "techniques/shadow_tiles.glsl"
        tiles = receiver_pass(
            settings, "shadow tiles", _SHADOW_TILES, shader, sure, CELL=CELL, **side
        )
        tiles = tiles.also_reading(_PLANE_TILES, flood=self.flood_result)
        return [planes, replace(tiles, size=size)]
