"""Fits a light's cascades to the receivers in view.

After Lauritzen, Salvi and Lefohn, "Sample Distribution Shadow Maps" (2011). Cascade 0 holds every
receiver, with room for the widest penumbra. Each further one is smaller, and holds the receivers
whose pixels are the smallest on the light's plane: the nearest, for a sun.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shadows.scene.light_space import BORDER_TEXELS, Box, Projection, Window
from shadows.scene.transforms import Array

MAX_RADIUS_FRACTION = 0.25  # of a map: no penumbra is followed further; see shadow/map.glsl
BLEND_FRACTION = 1 / 32  # of a map: the band along its border that blends into the next wider one

_RUNGS = np.exp2(np.arange(-12.0, 1.0))  # the ladder of texel sizes, on which cascade 0's is 1
_MARGIN_FRACTION = 1 / 16  # of a finer cascade's receivers; a wider penumbra takes the next one
_WORTHWHILE = 1.05  # a cascade is left out unless the blur would grow by more than this factor
_TOLERATED = 1.3  # the last frame's rungs stay until they blur this many times more than the best
_FLOAT_STEP = 2.0**-22  # of the scene's width: a finer texel would only show the rounding


@dataclass(frozen=True)
class Receivers:
    """Where the lit pixels lie on a light's plane. Coordinates are relative to `origin`."""

    origin: Array
    box: Box  # round every one of them; inside out if there are none
    samples: NDArray[np.float32]  # rows of x, y, a pixel's width there, and 1; zeros are unlit


def fit_cascades(
    projection: Projection,
    receivers: Receivers,
    size: int,
    count: int,
    fade_distance: float,
    last: Sequence[Window] = (),
) -> list[Window]:
    """Up to `count` windows, the widest first.

    Given the `last` frame's, their texel sizes are kept while they are nearly as good, so that a
    camera on the edge between two rungs does not flutter.
    """
    x, y = receivers.origin.tolist()
    left, bottom, right, top = receivers.box
    box = (x + left, y + bottom, x + right, y + top) if left <= right else projection.bounds
    widest = _widest_window(projection, box, size, fade_distance)
    if last and last[0].texel == 2 * widest.texel:
        widest = Window.snapped(widest.x, widest.y, last[0].texel, fade_distance)
    pixels = receivers.samples[:, 2]
    order = pixels.argsort()[len(pixels) - np.count_nonzero(pixels) :]
    if count == 1 or not len(order):
        return [widest]

    # Entry i of each is of the box round the i + 1 samples with the smallest pixels.
    samples = receivers.samples.take(order, axis=0).T
    lows, highs = np.minimum.accumulate(samples[:2], 1), np.maximum.accumulate(samples[:2], 1)
    widths, middles = np.maximum(*(highs - lows)), (lows + highs) / 2

    texels = widest.texel * _RUNGS
    usable = texels * (size * (1 - 2 * BLEND_FRACTION) - 2)
    room = np.maximum(usable / (1 + 2 * _MARGIN_FRACTION), usable - 2 * projection.widest_penumbra)
    held = widths.searchsorted(room.astype(np.float32), side="right")
    held[texels < _finest_texel(projection)], held[-1] = 0, len(order)
    need = np.where(held > 0, (1 / samples[2]).cumsum()[held - 1], 0.0)

    rungs = _least_blur(texels, need, count)
    kept = [len(texels) - 1 + round(math.log2(w.texel / widest.texel)) for w in last]
    if kept[:1] == rungs[:1] and kept[-1] >= 0 and held[kept[-1]] > 0:
        rungs = min(kept, rungs, key=lambda r: _blur(texels, need, r) * _TOLERATED ** (r != kept))

    windows = [widest]
    for rung in rungs[1:]:
        # Part of the way to the first box that is too wide, so that the window glides.
        ends = slice(held[rung] - 1, held[rung] + 1)
        dx, dy = (float(np.interp(room[rung], widths[ends], each[ends])) for each in middles)
        windows.append(Window.snapped(x + dx, y + dy, float(texels[rung]), fade_distance))
    return windows


def _widest_window(projection: Projection, box: Box, size: int, fade_distance: float) -> Window:
    """The window that holds every blocker of every receiver in the box."""
    margin, bounds = projection.widest_penumbra, projection.bounds
    left, bottom = max(box[0] - margin, bounds[0]), max(box[1] - margin, bounds[1])
    right, top = min(box[2] + margin, bounds[2]), min(box[3] + margin, bounds[3])
    width = max(right - left, top - bottom, margin / MAX_RADIUS_FRACTION)
    texel = _on_ladder(max(width / (size - 2 * BORDER_TEXELS - 1), _finest_texel(projection)))
    return Window.snapped((left + right) / 2, (bottom + top) / 2, texel, fade_distance)


def _finest_texel(projection: Projection) -> float:
    left, bottom, right, top = projection.bounds
    return _FLOAT_STEP * max(right - left, top - bottom, 1e-6)


def _on_ladder(texel: float) -> float:
    """The next power of two. Texels keep their size between rungs, so edges hold still."""
    return math.exp2(math.ceil(math.log2(texel)))


def _blur(texels: Array, need: Array, rungs: list[int]) -> float:
    """The sum of texel ÷ pixel over the receivers, with cascades on these rungs.

    `need[j]` is the sum of 1 ÷ pixel over the receivers that rung j can hold. A finer cascade on
    rung i takes over its own, which leaves texels[j] × (need[j] − need[i]) to rung j.
    """
    return float(texels[rungs] @ -np.diff(need[rungs], append=0))


def _least_blur(texels: Array, need: Array, count: int) -> list[int]:
    """The rungs with the least `_blur`, by dynamic programming: one more cascade each round."""
    left_to = texels[:, None] * np.abs(need[:, None] - need)
    blur, choices = [texels * need], []
    for _ in range(count - 1):
        totals = left_to + blur[-1]
        choices.append(totals.argmin(axis=1))
        blur.append(totals.min(axis=1))
    finer = next(n for n, each in enumerate(blur) if each[-1] <= _WORTHWHILE * blur[-1][-1])
    rungs = [len(texels) - 1]
    for choice in reversed(choices[:finer]):
        rungs.append(int(choice[rungs[-1]]))
    return rungs
