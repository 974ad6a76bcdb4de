"""Draws what is scored: each light's visibility, and its truth."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadows.lab.metrics import Truth
from shadows.pipeline.truth import Fractions, truth_settings, weights_of
from shadows.scene.scene import Shot
from shadows.settings import Changes, Settings, changed

Draw = Callable[[Settings], NDArray[Any]]  # the finished picture; floats for the visibility view


def visibilities(draw: Draw, shot: Shot, settings: Settings) -> Fractions:
    """Lights × rows × columns."""
    return np.array(_for_each_light(draw, shot, settings, {"image.view": "visibility"}))


def truth_of(draw: Draw, shot: Shot, settings: Settings, traced: Fractions | None = None) -> Truth:
    """It is traced here, unless it has been."""
    truth, scored = truth_settings(settings), {"shadow.technique": "hard", "image.view": "scored"}
    traced = visibilities(draw, shot, truth) if traced is None else traced
    views = zip(_for_each_light(draw, shot, truth, scored), shot.lights, strict=True)
    weights = np.array([weights_of(view) * light.shadows for view, light in views])
    return Truth(traced, weights)


def tint_truth(draw: Draw, shot: Shot, settings: Settings, known: Truth) -> Truth | None:
    """Of each light's red, green and blue in turn, if there is glass. `known` is of visibility."""
    if not shot.scene.has_glass:
        return None
    return Truth(transmittances(draw, shot, truth_settings(settings)), known.scored.repeat(3, 0))


def transmittance_error(
    draw: Draw, shot: Shot, settings: Settings, truth: Truth | None
) -> dict[str, Any]:
    """The figure under its name, or nothing if there is no glass."""
    return (
        {"transmittance_error": truth.edge_error(transmittances(draw, shot, settings))}
        if truth
        else {}
    )


def transmittances(draw: Draw, shot: Shot, settings: Settings) -> Fractions:
    """(Lights × 3) × rows × columns."""
    views = _for_each_light(draw, shot, settings, {"image.view": "transmittance"})
    return np.concatenate([view.transpose(2, 0, 1) for view in views])


def _for_each_light(draw: Draw, shot: Shot, settings: Settings, view: Changes) -> list[Any]:
    return [draw(changed(settings, {**view, "image.light": n})) for n in range(len(shot.lights))]
