"""Every list of passes that a page can be asked for, as data for its player."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from shadows.export.web_shaders import AS_UNIFORMS, web_source
from shadows.formats.capture import picture_settings
from shadows.gpu.passes import Format, Pass, storage
from shadows.gpu.profile import Profile
from shadows.gpu.programs import cover_program, draw_program, kernel_program
from shadows.pipeline.lighting import Lighting
from shadows.pipeline.plan import Plan
from shadows.pipeline.quality import WITHOUT_EFFECTS, draft_budget, draft_of
from shadows.scene.scene import Shot
from shadows.settings import FLOOD_VIEWS, Changes, Settings, changed, flatten, schedule
from shadows.techniques import CLASSIC, DEFAULT, TECHNIQUES
from shadows.techniques.inputs import GLASS, WIDE_PENUMBRAE, WIDE_TEXELS

VIEWS = "shaded", "visibility", *FLOOD_VIEWS
MOST_PASSES = 10
HALVES = f"{CLASSIC}:halves"

# The plans are made for this size. No map has these primes in its sides, so what follows the
# picture's size can be told from what does not.
_PRIMES = 211, 101
_SIZE = 16 * _PRIMES[0], 16 * _PRIMES[1]
_WEBGL = Profile(
    formats={
        Format.RG32: Format.VECTOR2,
        Format.RGBA64: Format.VECTOR4,
        Format.HALFSINGLE: Format.SINGLE,
    }
)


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
    return Plan(changed(settings, {"image.size": _SIZE}), Lighting.of(shot, settings))


class Library:
    """The passes and shaders of all of a page's plans, each stored once."""

    def __init__(self) -> None:
        self.sources: dict[str, str] = {}  # by number
        self._passes: dict[str, int] = {}  # as JSON, and their numbers
        self._numbered = defaultdict[object, list[tuple[Pass, int]]](list)
        self._stages: dict[tuple[str, ...], str] = {}

    def as_json(self) -> dict[str, Any]:
        return {"passes": [*map(json.loads, self._passes)], "sources": self.sources}

    def plans(self, shot: Shot, base: Settings, techniques: Sequence[str]) -> dict[str, Any]:
        """Under keys such as `full jfa shaded 5`. A count of 0 stands for the scene's own steps."""
        usual = flatten(picture_settings(changed(base, {"shadow.technique": DEFAULT})))
        plans, first_keys = dict[str, Any](), dict[object, str]()
        for key, settings in _variations(base, techniques):
            # A draft's steps are few, so several counts come to the same.
            first = first_keys.setdefault((settings.model_dump_json(), _is_unblended(key)), key)
            if first != key:
                plans[key] = plans[first]
                continue
            plan, own = web_plan(shot, settings), flatten(picture_settings(settings))
            stored, lists, light = storage(plan.passes), plan.lists, plan.lists.lights[False, True]
            summed = (s for s in plan.passes if s.draw and s.draw.blend and _is_unblended(key))
            halved = {each.name for step in summed for each in step.targets}
            listed = {
                "camera": lists.camera,
                "receivers": lists.receivers,
                "shadow": [*light.maps, *lists.technique, *light.tint],
                "finish": [*light.surfaces, *light.fog, *light.shade, *lists.antialias],
            }
            plans[key] = {
                "lists": {
                    name: [self._number(s, halved) for s in steps] for name, steps in listed.items()
                },
                "perView": [name for name, each in stored.items() if each.in_atlas],
                "mapSize": settings.map_size,
                "cascades": settings.cascades,
                "fitsReceivers": settings.fit == "receivers",
                "shownCascade": None if settings.on_screen else settings.image.cascade,
                "filterTexels": plan.technique.filter_texels,
                "widestTexels": min(plan.technique.widest_texels, 1e30),
                "steps": settings.flood.steps,
                "settings": {k: v for k, v in own.items() if usual.get(k) != v},
            }
        return plans

    def _number(self, step: Pass, halved: set[str]) -> int:
        """Most passes are the same in many plans."""
        alike = self._numbered[step.name, step.size, *halved]
        number = next((number for other, number in reversed(alike) if other == step), None)
        if number is None:
            alike.append((step, number := self._described(step, halved)))
        return number

    def _described(self, step: Pass, halved: set[str]) -> int:
        """The `halved` targets take half floats, which every device can blend."""
        loose = {name: step.defines[name] for name in AS_UNIFORMS if name in step.defines}
        defines = {name: value for name, value in step.defines.items() if name not in loose}
        step = replace(step, defines=defines, uniforms={**step.uniforms, **loose})
        step, draw = _WEBGL.adapted(step), None
        recipe = draw_program(step) if step.draw else kernel_program(step, "fragment")
        if step.draw:
            draw = step.draw._asdict() | {
                "glass": step.draw.subject == GLASS,
                "least_radius": WIDE_TEXELS if step.draw.subject == WIDE_PENUMBRAE else 0,
                "cover": self._program(*cover_program(step)) if step.mask else None,
            }
        described = {
            "size": _symbolic(step.size),
            "targets": [
                {
                    "name": each.name,
                    "format": "HALFVECTOR4" if each.name in halved else each.format.name,
                    "smooth": each.smooth,
                }
                for each in step.targets
            ],
            "program": self._program(*recipe),
            "uniforms": {name: _symbolic(value) for name, value in step.uniforms.items()},
            "inputs": step.inputs,
            "masked": step.is_masked,
            "draw": draw,
            **{name: getattr(step, name) for name in ("fill", "per_view", "additive", "splats")},
        }
        return self._passes.setdefault(json.dumps(described), len(self._passes))

    def _program(
        self, defines: Mapping[str, int], stages: Mapping[str, Sequence[str]]
    ) -> dict[str, Any]:
        """Sources are known by number, since a user's file has a path that is not for the page."""
        for files in map(tuple, stages.values()):
            if files not in self._stages:
                self._stages[files] = str(len(self._stages))
                self.sources[self._stages[files]] = web_source(files).text
        return {"defines": defines, **{key: self._stages[tuple(f)] for key, f in stages.items()}}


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


def _symbolic(value: Any) -> Any:
    """A size that follows the picture's is written as the pixels along a side of each texel."""
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], int) and value[0] > 0:
        blocks = value[0] / _PRIMES[0]
        if blocks.is_integer() and value[1] == blocks * _PRIMES[1]:
            return {"per": _SIZE[0] / value[0]}
    return value
