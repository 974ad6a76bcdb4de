"""The console's precision by itself: depth is read from the alpha of a target of half floats."""

from collections.abc import Iterable
from dataclasses import replace

from shadows.gpu.passes import Format, Pass
from shadows.settings import Settings

_DEPTH, _OCCLUDERS = "light_depth", "occluders"


def reading_halves(step: Pass, settings: Settings) -> Pass:
    """The pass as it reads the light's map under these settings. A bulb's fog keeps its floats."""
    if not settings.half_floats or step.reads.get(_DEPTH, _DEPTH) != _DEPTH:
        return step
    reads = {**step.reads, **({_OCCLUDERS: _OCCLUDERS} if _DEPTH in step.reads else {})}
    uniforms = {**step.uniforms, "half_bias": settings.shadow.half_bias}
    return replace(step, reads=reads, uniforms=uniforms).also_defining(HALVES=1)


def writing_halves(steps: Iterable[Pass], settings: Settings) -> list[Pass]:
    """With four halves in place of four floats, if the settings ask for that."""
    formats = {Format.VECTOR4: Format.HALFVECTOR4} if settings.half_floats else {}
    return [
        replace(
            s, targets=tuple(replace(t, format=formats.get(t.format, t.format)) for t in s.targets)
        )
        for s in steps
    ]
