"""The console as a profile: its formats and defines, and the budget that each pass must fit."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from shadows.gpu.passes import Format, Pass
from shadows.gpu.profile import Profile
from shadows.settings import Settings, changed
from shadows.xbox.edram import MEMORY_MEGABYTES, TILE_ALIGNMENT, Budget

DISCARDED_PURPLE = (68 / 255, 34 / 255, 136 / 255, 1.0)


def budget(step: Pass) -> Budget:
    formats = tuple(target.format.name.lower() for target in step.colors)
    return Budget(step.size, formats, depth=step.depth is not None)


XBOX_360 = Profile(
    defines={"XBOX": 1},
    formats={
        Format.VECTOR4: Format.HALFVECTOR4,
        Format.HALFSINGLE: Format.SINGLE,
    },  # it has neither
    stand_ins={"light_depth": "occluders"},  # so depth comes from that target's alpha
    megabytes=MEMORY_MEGABYTES,
    tile_width=lambda step: budget(step).tile_width,
    discarded=DISCARDED_PURPLE,
    blends=False,
)


def why_refused(settings: Settings, passes: Callable[[Settings], Sequence[Pass]]) -> str | None:
    """Names the first of the passes that does not fit EDRAM, and settings under which it would."""
    for step in passes(settings):
        if problem := budget(step).problem:
            width, height = step.size
            message = f"Xbox mode: the {step.name} pass at {width}x{height} {problem}"
            for option, change in _smaller(settings, step):
                tried = passes(changed(settings, change))
                if not any(budget(each).problem for each in tried if each.name == step.name):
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
