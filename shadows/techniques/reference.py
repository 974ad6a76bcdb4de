"""The mean of many hard shadows, each cast from one point of the light's disc."""

import math

from pydantic import Field

from shadows.gpu.passes import Format, Pass, Target, reading
from shadows.settings import Changes, Options, Settings
from shadows.techniques.inputs import LIGHT_DEPTH, VISIBILITY
from shadows.techniques.technique import Frame, Technique, receiver_pass

_SAMPLE = Target("one_sample", Format.SINGLE)
_SAMPLES_PER_CALL = 4  # so that the viewer stays responsive while it refines


def _radical_inverse(index: int, base: int) -> float:
    value, weight = 0.0, 1.0
    while index:
        index, digit = divmod(index, base)
        weight /= base
        value += digit * weight
    return value


def light_sample(index: int) -> tuple[tuple[float, float], tuple[float, float]]:
    """A point of the unit disc, and an offset of the map in texels.

    They follow Halton's sequence, which is stratified wherever it is stopped.
    """
    area, turn, x, y = (_radical_inverse(index, base) for base in (2, 3, 5, 7))
    radius, angle = math.sqrt(area), 2 * math.pi * turn
    return (radius * math.cos(angle), radius * math.sin(angle)), (x - 0.5, y - 0.5)


class ReferenceOptions(Options):
    """How long it refines."""

    section = "reference"
    samples: int = Field(ge=1, le=65536, description="Hard shadows in the mean")


class Reference(Technique):
    """The slow and obvious way: it has the maps' resolution, but no blocker is hidden from it."""

    summary = "The mean of many hard shadows over the light's disc."
    options = ReferenceOptions
    numbers = ("reference.samples",)
    progressive = True
    console_lacks = "full-precision depth maps to stand as the truth"

    def __init__(self, settings: Settings) -> None:
        self.samples_done = 0
        self._samples = settings.options(ReferenceOptions).samples
        size, sums = settings.surface_size, ("sum_even", "sum_odd")
        self._depth = Pass("sample depth", settings.map_extent, (LIGHT_DEPTH,))
        self._test = receiver_pass(settings, "sample", _SAMPLE, "techniques/reference.glsl")
        self._add = [
            Pass(
                f"add {new}",
                size,
                (Target(new, Format.SINGLE),),
                "techniques/add.glsl",
                reads=reading(_SAMPLE, sum=old),
            )
            for new, old in (sums, sums[::-1])
        ]
        self._mean = [
            Pass(
                f"mean of {name}", size, (VISIBILITY,), "techniques/mean.glsl", reads={"sum": name}
            )
            for name in sums
        ]
        self.camera_passes = [self._depth, self._test, *self._add, *self._mean]

    def restart(self) -> None:
        self.samples_done = 0

    def resolve(self, frame: Frame) -> None:
        first = self.samples_done
        # While things move, each frame starts again, and one sample keeps it quick.
        self.samples_done = min(first + (_SAMPLES_PER_CALL if first else 1), self._samples)
        for index in range(first, self.samples_done):
            point, jitter = light_sample(index)
            frame.aim(frame.light.point(*point, _radical_inverse(index + 1, 11)), jitter)
            frame.draw_from_light(self._depth, "scene/depth.frag")
            frame.run(self._test)
            frame.run(self._add[index % 2], is_first=index == 0)
        frame.run(self._mean[(self.samples_done - 1) % 2], count=float(self.samples_done))

    @property
    def progress(self) -> float:
        return self.samples_done / self._samples

    @property
    def so_far(self) -> Changes:
        return {"reference.samples": self.samples_done}
