"""What a whole frame would cost the Xbox 360, for `edram` and the panel."""

from typing import Any, NamedTuple

from shadows.pipeline.plan import Plan
from shadows.scene.scene import Shot
from shadows.xbox.edram import MEMORY_MEGABYTES, Budget
from shadows.xbox.profile import budget
from shadows.xbox.timing import least_time


def budgets(plan: Plan) -> dict[str, Budget]:
    return {step.name: budget(step) for step in plan.passes}


def flood_verdict(plan: Plan) -> str:
    """Why 2007 ran only seven passes; nothing if the plan has no flood over its map."""
    floods = [s for s in plan.technique.light_passes if "jump" in s.uniforms]
    if not floods:
        return ""
    each, whole = least_time(plan.by_name[floods[0].name]).ms, (floods[0].size[0] - 1).bit_length()
    return (
        f"An estimate from the chip's peak rates: a flood pass takes at least {each:.1f} ms, so "
        f"these {len(floods)} take {len(floods) * each:.0f} ms. The {whole} that span the map "
        f"would take {whole * each:.0f} ms. At 30 frames a second, a whole frame has 33."
    )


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
    lists, views = plan.lists, 0
    runs = [(step, 1) for step in (*lists.camera, *lists.antialias)]
    for number, light in enumerate(shot.lights):
        own = lists.lights.get((light.faces > 1, number == plan.settings.image.light))
        if not own:  # a debug view shows one light alone
            continue
        count = plan.views_of(light.faces) if light.shadows else 0
        runs += [(step, light.faces) for step in lists.receivers]
        runs += [
            (step, count if step.per_view else min(count, 1))
            for step in (*own.maps, *lists.technique)
        ]
        runs += [(step, 1) for step in own.shade]
        views += count
    tiles = sum(count * (budget(step).tiles or 0) for step, count in runs)
    kept = int(plan.kept_megabytes / plan.view_megabytes)
    return FrameCost(views, tiles, plan.megabytes_with(min(views, plan.views + kept)))


def as_json(plan: Plan) -> dict[str, Any]:
    """The budget of the pass that needs the most tiles, and under `passes` those of all."""
    each = budgets(plan)
    worst = max(each.values(), key=lambda budget: (bool(budget.problem), budget.tiles or 0))
    least = {step.name: round(least_time(step).ms, 2) for step in plan.passes}
    passes = [{"name": n, **b.as_json(), "estimated_least_ms": least[n]} for n, b in each.items()]
    return worst.as_json() | {"problem": plan.over_budget, "passes": passes}
