"""The truth: the mean of many hard shadows, each cast from one point of the light's disc."""

import math

from shadows.frame import LIGHT_DEPTH, Frame
from shadows.gpu.passes import Format, Pass, Target
from shadows.settings import Settings
from shadows.techniques.technique import VISIBILITY, Technique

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


class Reference(Technique):
    summary = "The truth: the mean of many hard shadows over the light's disc."
    console_lacks = "full-precision depth maps to stand as the truth"

    def __init__(self, settings: Settings) -> None:
        self.samples_done = 0
        self._samples = settings.reference.samples
        size, sums = settings.surface_size, ("sum_even", "sum_odd")
        self._depth = Pass("sample depth", settings.map_extent, (LIGHT_DEPTH,))
        self._add = [
            Pass(
                f"add {new}",
                size,
                (Target(new, Format.SINGLE),),
                "techniques/reference.glsl",
                reads={"sum": old},
            )
            for new, old in (sums, sums[::-1])
        ]
        self._mean = [
            Pass(
                f"mean of {name}", size, (VISIBILITY,), "techniques/mean.glsl", reads={"sum": name}
            )
            for name in sums
        ]
        self.camera_passes = [self._depth, *self._add, *self._mean]

    def restart(self) -> None:
        self.samples_done = 0

    def resolve(self, frame: Frame) -> None:
        first = self.samples_done
        # While things move, each frame starts again, and one sample keeps it quick.
        self.samples_done = min(first + (_SAMPLES_PER_CALL if first else 1), self._samples)
        for index in range(first, self.samples_done):
            point, jitter = light_sample(index)
            frame.aim(frame.light.point(*point), jitter)
            frame.draw_from_light(self._depth, "scene/depth.frag")
            frame.run(self._add[index % 2], is_first=index == 0)
        frame.aim(frame.light)
        frame.run(self._mean[(self.samples_done - 1) % 2], count=float(self.samples_done))

    @property
    def progress(self) -> float:
        return self.samples_done / self._samples
