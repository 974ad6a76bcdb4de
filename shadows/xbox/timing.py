"""The least time that a pass could take on the console. It is an estimate, and no measurement.

The rates are the peaks that TechPowerUp's GPU database gives for the chip. docs/xbox.md has more.
"""

import math
from typing import NamedTuple

from shadows.gpu.passes import Pass

PIXELS_A_SECOND, TEXELS_A_SECOND, BYTES_A_SECOND = 4e9, 8e9, 22.4e9
_FLOOD_READS = 9


class LeastTime(NamedTuple):
    """Milliseconds, if each of three units alone were the limit."""

    filling: float
    reading: float
    memory: float  # to copy the target out of EDRAM, and for a flood to read it once

    @property
    def ms(self) -> float:
        return max(self)


def least_time(step: Pass) -> LeastTime:
    pixels, is_flood = math.prod(step.size), "jump" in step.uniforms
    reads = _FLOOD_READS if is_flood else len(step.reads)
    moved = sum(target.format.texel_bytes for target in step.colors) * (1 + is_flood)
    rates = 1 / PIXELS_A_SECOND, reads / TEXELS_A_SECOND, moved / BYTES_A_SECOND
    return LeastTime(*(1e3 * pixels * each for each in rates))
