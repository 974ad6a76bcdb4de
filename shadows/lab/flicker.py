"""How much a set-up's error changes from frame to frame, while camera and light move slowly."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.ndimage import minimum_filter

from shadows.lab.metrics import Truth
from shadows.pipeline.truth import Fractions
from shadows.scene.scene import Shot
from shadows.scene.tracing import Tracing
from shadows.settings import Settings

FRAMES = 3
_LEAD_IN = 3  # frames before those, in which a history gathers
_CAMERA_PIXELS = 0.7  # of orbit in each frame: no whole number, which a pattern could hide behind
_LIGHT_DEGREES = 0.02
_PIXELS = 1500  # chosen at random from those in penumbra
_MORE_RAYS = 4  # than the truth's, as a difference of errors has the noise of both


class FlickerTest:
    """A few frames of slow motion, and the true visibility of some penumbra pixels in each."""

    def __init__(self, shot: Shot, settings: Settings, truth: Truth) -> None:
        size = width, height = settings.image.size
        degrees = math.degrees(shot.camera.pixel_width(height)) * _CAMERA_PIXELS
        self._shots = [
            replace(
                shot.with_lights_turned(_LIGHT_DEGREES * number),
                camera=shot.camera.orbited(degrees * number, 0) if number else shot.camera,
            )
            for number in range(-_LEAD_IN, FRAMES)
        ]
        # No outline may slide over a chosen pixel.
        clear = minimum_filter(truth.scored > 0, 2 * math.ceil(FRAMES * _CAMERA_PIXELS / 2) + 1)
        penumbra = np.flatnonzero(clear & (truth.visibility > 0) & (truth.visibility < 1))
        self._chosen = np.zeros((height, width), bool)
        self._chosen.flat[np.random.default_rng(0).permutation(penumbra)[:_PIXELS]] = True
        samples, self._truths = _MORE_RAYS * settings.get("raytraced.samples"), []
        for each in self._shots[_LEAD_IN:] if len(penumbra) else ():
            threshold, only = settings.leaves.threshold, self._chosen[::-1]
            light = each.lights_now[settings.image.light]
            tracing = Tracing(each, light, size, samples, threshold, only)
            while tracing.progress < 1:
                tracing.refine()
            self._truths.append(tracing.visibility[::-1][self._chosen])

    def flicker(
        self, visibility: Callable[[Shot], Fractions], lead_in: bool = False
    ) -> float | None:
        """The mean absolute change of a pixel's error; None if there is no penumbra."""
        if not self._truths:
            return None
        seen = [
            visibility(each)[self._chosen] for each in self._shots[0 if lead_in else _LEAD_IN :]
        ]
        errors = np.subtract(seen[-FRAMES:], self._truths)
        return float(np.abs(np.diff(errors, axis=0)).mean())
