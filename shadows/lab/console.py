"""What a whole frame would cost the Xbox 360, for `edram` and the panel."""

from typing import Any, NamedTuple

from shadows.pipeline.plan import Plan
from shadows.scene.scene import Shot
from shadows.xbox.edram import MEMORY_MEGABYTES, Budget
from shadows.xbox.profile import budget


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
    return FrameCost(views, tiles, plan.megabytes_with(min(views, plan.views + plan.kept_views)))


def as_json(plan: Plan) -> dict[str, Any]:
    """The budget of the pass that needs the most tiles, and under `passes` those of all."""
    each = budgets(plan)
    worst = max(each.values(), key=lambda budget: (bool(budget.problem), budget.tiles or 0))
    passes = [{"name": name, **budget.as_json()} for name, budget in each.items()]
    return worst.as_json() | {"problem": plan.over_budget, "passes": passes}
