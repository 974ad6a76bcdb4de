"""A coarse flood finds and bounds the penumbra, and a bit-mask sweep resolves it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from pydantic import Field

from shadows.settings import FLOOD_VIEWS, LAYER_VIEWS, PRESETS, Changes, Options, Preset, Settings
from shadows.techniques.flood import CELL_FLOOD, flood_passes, shown_steps, widest_followed
from shadows.techniques.layers import layer_passes
from shadows.techniques.pyramid import PYRAMID, pyramid_passes
from shadows.techniques.technique import Technique, visibility_passes
from shadows.techniques.tiles import skipping_tiles
from shadows.validation import Table

CELL = 8


class SweepBudget(Table):
    """The most taps and texels that the sweep may take."""

    spokes: int = Field(ge=1, le=256, description="Most spokes of the light that one pixel walks")
    taps: int = Field(
        ge=1,
        le=128,
        description="Most taps along a spoke; with layers, twice that in a narrow cone",
    )
    density: float = Field(
        gt=0, le=1000, description="Spokes for each texel of a penumbra's radius"
    )
    layers: int = Field(ge=1, le=2, description="The most that shadow.layers may be")
    map_scale: float = Field(ge=0.25, le=1, description="Its maps' side, over shadow.map_size")


class SweepOptions(Options):
    """Three budgets, and the choice among them."""

    section = "sweep"
    preset: Preset = Field(description="The budget that jfa-sweep uses")
    flood: bool = Field(
        description="False leaves the radii to the pyramid, to show what the flood buys"
    )
    edge_on: int = Field(ge=0, le=32, description="Most edge-on triangles that are tested exactly")
    fast: SweepBudget = Field(description="The budget for speed")
    default: SweepBudget = Field(description="The usual budget")
    best: SweepBudget = Field(description="The budget for truth")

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
    uses_atlas = True
    options = SweepOptions
    variations: ClassVar[Mapping[str, Changes]] = {
        "no-flood": {"sweep.flood": False},
        "no-layers": {"shadow.layers": 1},
        **{name: {"sweep.preset": name} for name in PRESETS},
    }
    choices: ClassVar[Mapping[str, Sequence[str | int]]] = {
        "sweep.preset": PRESETS,
        "shadow.layers": (1, 2),
    }
    efforts = ("fast", "default:no-layers", "default:shadow.layers=2", "best:shadow.layers=2")
    budgets = ("fast", "best")
    console_lacks = "integer and bit operations"
    flood_unit_texels = CELL

    @classmethod
    def map_scale(cls, settings: Settings) -> float:
        return settings.options(SweepOptions).budget.map_scale

    def __init__(self, settings: Settings) -> None:
        options = settings.options(SweepOptions)
        floods = options.flood or settings.image.view in FLOOD_VIEWS
        is_seen = settings.on_screen or settings.image.view in LAYER_VIEWS
        layers = min(settings.shadow.layers, options.budget.layers) if is_seen else 1
        sweep, *denoise = visibility_passes(
            settings,
            "techniques/jfa_sweep.glsl",
            options.budget.model_dump(include={"spokes", "taps", "density"}),
            sampled=True,
            CELL=CELL,
            FLOOD=floods,
            LAYERED=layers == 2,
        )
        seeds, *levels = pyramid_passes(settings, "seeds")
        seeds = replace(seeds, name="seeds")
        self.light_passes, self.edge_on_triangles = [seeds, *levels], options.edge_on
        self.widest_texels = CELL * widest_followed(settings)
        self.splits_wide_cones = layers == 2
        sweep, verdicts, reaches = sweep.also_reading(PYRAMID), "shadow/pyramid/tiles.glsl", {}
        if floods:
            nearest, steps = settings.flood.rule == "nearest", settings.flood.steps
            _, *flood = flood_passes(seeds, CELL_FLOOD, shown_steps(settings), NEAREST=nearest)
            self.light_passes = [*self.light_passes, *flood]
            self.flood_result, self.reach_texels = "seeds", CELL * sum(steps)
            # Too few passes should show as a cut-off, so only a whole flood is searched beyond.
            self.searches_beyond = layers == 2 and self.reach_texels == self.widest_texels
            search = {"search_beyond": self.reach_texels if self.searches_beyond else 1e30}
            sweep = replace(
                sweep.also_reading(flood="seeds"), uniforms={**sweep.uniforms, **search}
            )
            verdicts = "techniques/sweep/tiles.glsl"
            reaches = {"sure_reach": CELL * _gapless_reach(steps), **search}

        lower = layer_passes(settings, sweep, floods) if layers == 2 else []
        if not settings.on_screen:
            self.light_passes, lower = [*self.light_passes, *lower], []
        layered = sweep.also_reading(*(step.targets[0] for step in lower))
        self.camera_passes = [
            *lower,
            *skipping_tiles(settings, [layered, *denoise], verdicts, reaches),
        ]
