"""Runs a frame's own pass declarations under the console's limits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from shadows.errors import UnavailableError
from shadows.gpu.passes import Pass
from shadows.gpu.pipeline import Execution
from shadows.settings import FLOOD_VIEWS, SCREEN_VIEWS, Settings
from shadows.xbox.edram import MEMORY_MEGABYTES, TILE_ALIGNMENT, Budget

if TYPE_CHECKING:
    from shadows.render.plan import Plan
    from shadows.scene.scene import Shot

DISCARDED_PURPLE = (68 / 255, 34 / 255, 136 / 255, 1.0)


def budget(step: Pass) -> Budget:
    formats = tuple(target.format.name.lower() for target in step.colors)
    return Budget(step.size, formats, depth=step.depth is not None)


def budgets(plan: Plan) -> dict[str, Budget]:
    return {step.name: budget(step) for step in plan.passes}


class FrameCost(NamedTuple):
    """What a frame takes if every light has moved, and uses every view that it may."""

    views: int
    tiles_drawn: int
    megabytes: float

    def in_words(self) -> str:
        verdict = "more than" if self.megabytes > MEMORY_MEGABYTES else "within"
        return (
            f"Shadow views: {self.views}. A frame draws up to {self.tiles_drawn:,} tiles, into "
            f"{self.megabytes:.0f} MiB of targets: {verdict} the console's {MEMORY_MEGABYTES} MiB."
        )


def frame_cost(plan: Plan, shot: Shot) -> FrameCost:
    cascades = plan.settings.shadow.cascades if plan.fits_receivers else 1
    lights = [light for light in shot.lights if light.shadows]
    views = sum(light.faces if light.faces > 1 else cascades for light in lights)
    each = {step.name: budget(step).tiles or 0 for step in plan.passes}
    once = sum(each.pop(step.name, 0) for step in (plan.surfaces, *plan.finish))
    per_view = sum(each.pop(step.name) for step in plan.passes if step.per_view)
    sums = [each.pop(step.name) for step in plan.other_light[-2:]]  # a light runs either
    tiles = once + views * per_view + len(lights) * sum(each.values())
    tiles += (len(shot.lights) - 1) * max(sums, default=0)
    return FrameCost(views, tiles, plan.megabytes_with(min(views, plan.views + plan.kept_views)))


def as_json(plan: Plan) -> dict[str, Any]:
    """The budget of the pass that needs the most tiles, and under `passes` those of all."""
    each = budgets(plan)
    worst = max(each.values(), key=lambda budget: (bool(budget.problem), budget.tiles or 0))
    passes = [{"name": name, **budget.as_json()} for name, budget in each.items()]
    return worst.as_json() | {"problem": why_refused(plan), "passes": passes}


def execution(plan: Plan) -> Execution:
    """How the console would run the plan, or an UnavailableError that says why it could not."""
    if plan.settings.image.backend == "compute":
        raise UnavailableError("the Xbox 360 has no compute stage; use the fragment backend")
    if refusal := why_refused(plan):
        raise UnavailableError(refusal)
    widths = {name: each.tile_width for name, each in budgets(plan).items()}
    return Execution("fragment", {"XBOX": 1}, widths, DISCARDED_PURPLE, blends=False)


def why_refused(plan: Plan) -> str | None:
    for step in plan.passes:
        if problem := budget(step).problem:
            width, height = step.size
            message = f"Xbox mode: the {step.name} pass at {width}x{height} {problem}"
            for option, change in _smaller(plan.settings, step):
                passes = plan.changed(change).passes
                if not any(budget(each).problem for each in passes if each.name == step.name):
                    return f"{message}. The nearest that fits is {option}"
            return message
    return None


def _smaller(settings: Settings, step: Pass) -> Iterator[tuple[str, dict[str, Any]]]:
    """Ever smaller values of the setting that sizes the pass."""
    if step.per_view and step.size == settings.map_extent:
        start = min(settings.shadow.map_size - 1, 8192) // TILE_ALIGNMENT * TILE_ALIGNMENT
        for size in range(start, 0, -TILE_ALIGNMENT):
            yield f"--map-size {size}", {"shadow.map_size": size}
        return
    for factor in range(settings.image.supersample - 1, 0, -1):
        yield f"--set image.supersample={factor}", {"image.supersample": factor}
    width, height = settings.image.size
    start = min(width - 1, 8192) // TILE_ALIGNMENT * TILE_ALIGNMENT
    for narrower in range(start, 0, -TILE_ALIGNMENT):
        shorter = max(height * narrower // width, 1)
        yield f"--size {narrower}x{shorter}", {"image.size": (narrower, shorter)}


def tile_borders(settings: Settings, execution: Execution) -> dict[str, float]:
    """The overlay's uniform: the tile width of the pass on show, over its whole width."""
    if not (settings.xbox.enabled and settings.xbox.show_tiles):
        return {"tile_fraction": 0.0}
    if settings.image.view in SCREEN_VIEWS:
        return {"tile_fraction": execution.tile_widths["surfaces"] / settings.surface_size[0]}
    shown = "seeds" if settings.image.view in FLOOD_VIEWS else "occluders"
    return {"tile_fraction": execution.tile_widths[shown] / settings.shadow.map_size}
