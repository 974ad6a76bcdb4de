"""The mean of many hard shadows, each cast from one point of the light's disc."""

import math

from pydantic import Field

from shadows.gpu.passes import Format, Pass, Target, reading
from shadows.settings import Options, Settings
from shadows.techniques.inputs import VISIBILITY
from shadows.techniques.technique import Frame, Technique, receiver_pass

_SAMPLE = Target("one_sample", Format.SINGLE)
_SUM = Target("sum", Format.SINGLE, history=True)


class ReferenceOptions(Options):
    """How long it refines."""

    section = "reference"
    samples: int = Field(ge=1, le=65536, description="Hard shadows in the mean")


class Reference(Technique):
    """The slow and obvious way: it has the maps' resolution, but no blocker is hidden from it."""

    summary = "The mean of many hard shadows over the light's disc."
    uses_atlas = True
    options = ReferenceOptions
    numbers = ("reference.samples",)
    progressive = True
    console_lacks = "full-precision depth maps to stand as the truth"

    def __init__(self, settings: Settings) -> None:
        from scipy.stats.qmc import Halton  # slow to import

        # Halton's sequence is stratified wherever it is stopped.
        self._samples, self._done = settings.options(ReferenceOptions).samples, 0
        self._own = range(self._samples)  # this frame's share of them
        self._points = (
            Halton(5, scramble=False).random(self._samples + settings.image.samples).tolist()
        )
        size = settings.surface_size
        self.camera_passes = [
            receiver_pass(settings, "sample", _SAMPLE, "techniques/reference.glsl"),
            Pass("add", size, (_SUM,), "techniques/add.glsl", reads=reading(_SAMPLE, _SUM)),
            Pass("mean", size, (VISIBILITY,), "techniques/mean.glsl", reads=reading(_SUM)),
        ]

    def restart(self) -> None:
        self._done = 0

    def resolve(self, frame: Frame) -> None:
        sample, add, mean = self.camera_passes
        self._own = frame.share.of(self._samples)
        index = self._own[self._done]
        area, turn, x, y, _ = self._points[index]
        depth = self._points[index + 1][4]  # within a sphere; the first point is all zeros
        radius, angle = math.sqrt(area), math.tau * turn
        point = frame.light.point(radius * math.cos(angle), radius * math.sin(angle), depth)
        frame.from_point(point, jitter_texels=(x - 0.5, y - 0.5)).run(sample)
        frame.run(add, is_first=self._done == 0)
        self._done += 1
        frame.run(mean, count=float(self._done))

    @property
    def progress(self) -> float:
        return self._done / len(self._own)
