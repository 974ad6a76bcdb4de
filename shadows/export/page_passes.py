"""Spells out each pass as WebGL 2's own calls, so that the player decides nothing about it."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from shadows.export.web_shaders import web_source
from shadows.gpu.passes import Blend, Format, Pass
from shadows.gpu.profile import Profile
from shadows.gpu.programs import cover_program, draw_program, kernel_program
from shadows.techniques.inputs import GBUFFER_ALBEDO, GLASS, WIDE_PENUMBRAE, WIDE_TEXELS

# The plans are made for this size. No map has these primes in its sides, so what follows the
# picture's size can be told from what does not.
_PRIMES = 211, 101
SIZE = 16 * _PRIMES[0], 16 * _PRIMES[1]

_LEAST_DRAW_BUFFERS = 4
_EQUATIONS = {None: None, Blend.SUM: "FUNC_ADD", Blend.LEAST: "MIN"}
_WEBGL = Profile(
    formats={
        Format.RG32: Format.VECTOR2,
        Format.RGBA64: Format.VECTOR4,
        Format.HALFSINGLE: Format.SINGLE,
    }
)


class Library:
    """The passes and shaders of all of a page's plans, each stored once and known by number."""

    def __init__(self) -> None:
        self._sources: dict[str, str] = {}
        self._passes: dict[str, int] = {}  # as JSON
        self._numbered = defaultdict[object, list[tuple[Pass, int]]](list)
        self._stages: dict[tuple[str, ...], str] = {}

    def as_json(self) -> dict[str, Any]:
        return {"passes": [*map(json.loads, self._passes)], "sources": self._sources}

    def groups(self, steps: Sequence[Pass], halved: Collection[str]) -> list[list[int]]:
        """Each group runs view by view, as its passes may take turns in a scratch target.

        The `halved` targets take half floats, which every device can blend.
        """
        groups = groupby(steps, lambda step: step.is_of_one_view or id(step))
        return [[self._number(step, halved) for step in group] for _, group in groups]

    def _number(self, step: Pass, halved: Collection[str]) -> int:
        """Most passes are the same in many plans."""
        alike = self._numbered[step.name, step.size, *halved]
        number = next((number for other, number in reversed(alike) if other == step), None)
        if number is None:
            described = json.dumps(self._described(step, halved))
            alike.append((step, number := self._passes.setdefault(described, len(self._passes))))
        return number

    def _described(self, step: Pass, halved: Collection[str]) -> dict[str, Any]:
        parts = [self._number(part, halved) for part in _parts(step)]
        step = _WEBGL.adapted(step)
        filled = None if step.fill is None else (step.fill, 0, 0, 0)
        targets = [
            {
                "name": each.name,
                "format": "HALFVECTOR4" if each.name in halved else each.format.name,
                "smooth": each.smooth,
                "size": _symbolic(step.size),
                "ofEachView": step.in_atlas,
            }
            for each in step.targets
        ]
        return {
            "targets": targets,
            "swapped": [each.name for each in step.targets if each.name in step.reads.values()],
            "clear": step.draw.clear if step.draw else filled,
            "calls": list(self._calls(step)),
            "uniforms": {name: _symbolic(value) for name, value in step.uniforms.items()},
            "inputs": step.inputs,
            "perView": step.per_view,
            "ofOneView": step.is_of_one_view,
            "leastRadius": WIDE_TEXELS if step.draw and step.draw.subject == WIDE_PENUMBRAE else 0,
            "parts": parts or None,
        }

    def _calls(self, step: Pass) -> Iterator[dict[str, Any]]:
        """`points` are a number, or one for each tile. With none, a call fills its target."""
        if not step.draw:
            yield {
                "program": self._program(*kernel_program(step, "fragment")),
                "blend": _EQUATIONS[Blend.SUM if step.additive or step.splats else None],
                "points": step.splats or (step.is_masked and "tiles"),
            }
            return
        if step.mask:
            cover = self._program(*cover_program(step))
            yield {"program": cover, "points": "tiles", "writesDepth": True, "isCover": True}
        yield {
            "program": self._program(*draw_program(step)),
            "blend": _EQUATIONS[step.draw.blend],
            "writesDepth": not step.mask,
            "scene": {
                "glass": step.draw.subject == GLASS,
                "castersAlone": step.is_of_one_view,
                "culls": step.draw.cull_back_faces,
            },
        }

    def _program(
        self, defines: Mapping[str, int], stages: Mapping[str, Sequence[str]]
    ) -> dict[str, Any]:
        """Sources are known by number, since a user's file has a path that is not for the page."""
        for files in map(tuple, stages.values()):
            if files not in self._stages:
                self._stages[files] = str(len(self._stages))
                self._sources[self._stages[files]] = web_source(files).text
        return {"defines": defines, **{key: self._stages[tuple(f)] for key, f in stages.items()}}


def _parts(step: Pass) -> Iterator[Pass]:
    """The G-buffer's draws on a device with few draw buffers."""
    if step.targets[0] == GBUFFER_ALBEDO and "PART" not in step.defines:
        groups = step.colors[:_LEAST_DRAW_BUFFERS], step.colors[_LEAST_DRAW_BUFFERS:]
        for number, colors in enumerate(filter(None, groups), 1):
            yield replace(step, targets=(*colors, step.targets[-1])).also_defining(PART=number)


def _symbolic(value: Any) -> Any:
    """A size that follows the picture's is written as the pixels along a side of each texel."""
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], int) and value[0] > 0:
        blocks = value[0] / _PRIMES[0]
        if blocks.is_integer() and value[1] == blocks * _PRIMES[1]:
            return {"per": SIZE[0] / value[0]}
    return value
