"""Every list of passes that a page can be asked for, as data for its player."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from shadows.export.page_passes import SIZE, Library
from shadows.formats.capture import picture_settings
from shadows.pipeline.lighting import Lighting
from shadows.pipeline.plan import Plan
from shadows.pipeline.quality import WITHOUT_EFFECTS, draft_budget, draft_of
from shadows.scene.scene import Shot
from shadows.settings import FLOOD_VIEWS, Changes, Settings, changed, flatten, schedule
from shadows.techniques import CLASSIC, DEFAULT, TECHNIQUES

VIEWS = "shaded", "visibility", *FLOOD_VIEWS
MOST_PASSES = 10
HALVES = f"{CLASSIC}:halves"


class Tier(NamedTuple):
    """A quality. A draft's steps are scaled with its map; a finished picture's are as asked."""

    scale: float  # of the picture's width
    changes: Changes
    is_draft: bool = True


def tiers(settings: Settings) -> dict[str, Tier]:
    """Those whose names start with `unblended` are for a device that cannot blend 32-bit floats."""
    shadow, low = settings.shadow, settings.viewer.software
    half = {"shadow.map_size": max(shadow.map_size // 2, min(shadow.map_size, low.map_size))}
    draft = {
        "shadow.map_size": min(shadow.map_size, low.map_size),
        "shadow.cascades": min(shadow.cascades, low.cascades),
        **draft_budget(settings),
    }
    one_map = {"shadow.cascades": 1, "shadow.layers": 1}
    return {
        "full": Tier(1, {}, is_draft=False),
        "half": Tier(1, half),
        "lowered": Tier(1, half, is_draft=False),
        "draft": Tier(0.65, draft),
        "least": Tier(low.scale, draft | WITHOUT_EFFECTS),
        "unblended": Tier(1, half | one_map, is_draft=False),
        "unblended-least": Tier(low.scale, draft | WITHOUT_EFFECTS | one_map),
    }


def web_plan(shot: Shot, settings: Settings) -> Plan:
    return Plan(changed(settings, {"image.size": SIZE}), Lighting.of(shot, settings))


def plans(
    shot: Shot, base: Settings, techniques: Sequence[str], library: Library
) -> dict[str, Any]:
    """Under keys such as `full jfa shaded 5`. A count of 0 stands for the scene's own steps."""
    usual = flatten(picture_settings(changed(base, {"shadow.technique": DEFAULT})))
    listed, made = {}, dict[object, Any]()
    for key, settings in _variations(base, techniques):
        # A draft's steps are few, so several counts come to the same.
        if (same := (settings.model_dump_json(), _is_unblended(key))) not in made:
            own = flatten(picture_settings(settings))
            made[same] = _described(web_plan(shot, settings), library, _is_unblended(key))
            made[same]["settings"] = {k: v for k, v in own.items() if usual.get(k) != v}
        listed[key] = made[same]
    return listed


def _described(plan: Plan, library: Library, is_unblended: bool) -> dict[str, Any]:
    settings, lists, light = plan.settings, plan.lists, plan.lists.lights[False, True]
    summed = (step for step in plan.passes if step.draw and step.draw.blend and is_unblended)
    halved = {each.name for step in summed for each in step.targets}
    listed = {
        "camera": lists.camera,
        "receivers": lists.receivers,
        "shadow": [*light.maps, *lists.technique, *light.tint],
        "finish": [*light.surfaces, *light.fog, *light.shade, *lists.antialias],
    }
    return {
        "lists": {name: library.groups(steps, halved) for name, steps in listed.items()},
        "mapSize": settings.map_size,
        "cascades": settings.cascades,
        "fitsReceivers": settings.fit == "receivers",
        "shownCascade": None if settings.on_screen else settings.image.cascade,
        "filterTexels": plan.technique.filter_texels,
        "widestTexels": min(plan.technique.widest_texels, 1e30),
        "steps": settings.flood.steps,
    }


def _variations(base: Settings, techniques: Sequence[str]) -> Iterator[tuple[str, Settings]]:
    """The player puts together what is left out: see planOf in player/state.js."""
    for name, view, count in product([*techniques, HALVES], VIEWS, range(MOST_PASSES + 1)):
        technique = name.partition(":")[0]
        floods = TECHNIQUES[technique].flood_unit_texels and view not in ("visibility", "seeds")
        is_borrowed = name == HALVES or not TECHNIQUES[technique].flood_unit_texels
        if (count and not floods) or (is_borrowed and view in FLOOD_VIEWS):
            continue
        chosen = {"shadow.technique": technique, "shadow.half_floats": name == HALVES}
        steps = schedule(count) if count else base.flood.steps
        full = changed(base, {**chosen, "image.view": view, "flood.steps": steps})
        for tier, (scale, changes, is_draft) in tiers(base).items():
            if not is_draft:
                yield f"{tier} {name} {view} {count}", changed(full, changes)
            elif view not in FLOOD_VIEWS:
                size = [max(round(scale * side), 1) for side in full.image.size]
                low = draft_of(full, changed(full, {**changes, "image.size": size})) or full
                yield (
                    f"{tier} {name} {view} {count}",
                    changed(low, changes) if _is_unblended(tier) else low,
                )


def _is_unblended(key: str) -> bool:
    return key.startswith("unblended")
