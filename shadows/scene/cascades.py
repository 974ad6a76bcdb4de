"""Fits a light's cascades to the receivers in view.

After Lauritzen, Salvi and Lefohn, "Sample Distribution Shadow Maps" (2011). Cascade 0 holds every
receiver, with room for the widest penumbra. Each further one is smaller, and holds the receivers
whose pixels are the smallest on the light's plane: the nearest, for a sun.

Texel sizes stand on a ladder of powers of two, and windows move in whole texels, so an edge holds
still while its cascade keeps its rung.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from shadows.scene.light_space import BORDER_TEXELS, Box, Projection, Window
from shadows.scene.transforms import Array

MAX_RADIUS_FRACTION = 0.25  # of a map: a wider penumbra takes a wider cascade, if there is one
BLEND_FRACTION = 1 / 32  # of a map: the band along its border that blends into the next wider one
COARSE_CELLS = 64  # along a side of cascade 0, which moves in whole cells

_MARGIN_FRACTION = 1 / 16  # of a finer cascade's receivers; a wider penumbra takes the next one
_MOVE_TEXELS = 8  # a finer cascade moves in whole cells of the sweep, so its seeds hold still too
_SPACING = 1.5  # above 1, the finer cascades lie closer together, as they serve the most pixels
_KEPT_OCTAVES = 0.8  # the last frame's finest rung stays while the ideal one is this near to it
_LATE_MARGIN = 1 / 12  # of the width of the last frame's receivers, on each side
_FACE_RUNGS = 3  # in an octave; most faces have no finer cascade to make up for a loose fit
_LIT_AIR = 1e29  # as in shadow/cascades/receiver_boxes.glsl
_FLOAT_STEP = 2.0**-22  # of the scene's width: a finer texel would only show the rounding


@dataclass(frozen=True)
class Receivers:
    """Where the lit pixels lie on a light's plane. Coordinates are relative to `origin`."""

    origin: Array
    box: Box  # round every one of them; inside out if there are none
    samples: NDArray[np.float32]  # rows of x, y, a pixel's width there, and depth; or zeros

    @property
    def exist(self) -> bool:
        return self.box[0] <= self.box[2]

    @property
    def may_glow(self) -> bool:
        """Whether any of the air in the light's range may be in sight."""
        return self.box[0] < 2 * _LIT_AIR

    def grown(self) -> "Receivers":
        """With room for those that may come into view by the next frame."""
        left, bottom, right, top = self.box
        by = _LATE_MARGIN * max(right - left, top - bottom) if self.exist else 0.0
        return replace(self, box=(left - by, bottom - by, right + by, top + by))

    @property
    def depth(self) -> float:
        """Their mean distance along the light's axis; infinite if no sample met one."""
        depths = self.samples[:, 3]
        return float(depths.sum()) / lit if (lit := np.count_nonzero(depths)) else math.inf


def fit_cascades(
    projection: Projection,
    receivers: Receivers,
    size: int,
    count: int,
    fade_distance: float,
    last: Sequence[Window] = (),
    is_face: bool = False,
) -> list[Window]:
    """Up to `count` windows, the widest first.

    The `last` frame's are kept while they are nearly as good. So their maps can be kept too, and a
    camera on the edge between two rungs does not flutter. The face of a cube asks for texels
    only in proportion to its part of the picture.
    """
    x, y = receivers.origin.tolist()
    box, rungs = _round_blockers(projection, receivers), _FACE_RUNGS if is_face else 1
    windows = [_widest_window(projection, box, size, fade_distance, last, rungs)]
    pixels = receivers.samples[:, 2]
    order = pixels.argsort()[len(pixels) - np.count_nonzero(pixels) :]
    if count == 1 or not len(order):
        return windows

    samples = receivers.samples.take(order, axis=0).T.astype(np.float64, order="C")
    across = size * math.sqrt(len(order) / len(pixels) if is_face else 1)
    finest = math.log2(max(_nearer_width(samples) / across, _finest_texel(projection)))
    finest -= 0.5  # so that rounding never makes it wider than that
    if last and abs(math.log2(last[-1].texel) - finest) < _KEPT_OCTAVES:
        finest = math.log2(last[-1].texel)

    # Entry i of each is of the box round the i + 1 samples with the smallest pixels.
    lows, highs = np.minimum.accumulate(samples[:2], 1), np.maximum.accumulate(samples[:2], 1)
    widths, middles = np.maximum(*(highs - lows)), (lows + highs) / 2
    move = min(_MOVE_TEXELS, coarse_cell(size) // 2)
    widest = round(math.log2(windows[0].texel))
    for rung in _rungs(widest, round(finest), count - 1, projection.split_texel):
        texel = math.exp2(rung)
        usable = texel * (size * (1 - 2 * BLEND_FRACTION) - move - 2)
        room = max(usable / (1 + 2 * _MARGIN_FRACTION), usable - 2 * projection.widest_penumbra)
        # Part of the way to the first box that is too wide, so that the window glides.
        dx, dy = (float(np.interp(room, widths, middle)) for middle in middles)
        ideal = Window.snapped(x + dx, y + dy, texel, fade_distance, move)
        near = (w for w in last[1:] if w.texel == texel and w.is_near(ideal, BLEND_FRACTION * size))
        windows.append(next(near, ideal))
    return windows


def pixels_across(projection: Projection, receivers: Receivers) -> float:
    """The widest window's width, over that of the smallest pixel in the receivers' samples."""
    pixels = receivers.samples[:, 2]
    width = _width_for(projection, _round_blockers(projection, receivers))
    return width / float(pixels.min(initial=math.inf, where=pixels > 0))


def coarse_cell(size: int) -> int:
    """The side of one of cascade 0's cells, as an even number of texels."""
    return 2 * math.ceil(size / COARSE_CELLS / 2)


def _widest_window(
    projection: Projection,
    box: Box,
    size: int,
    fade_distance: float,
    last: Sequence[Window],
    rungs: int,
) -> Window:
    """The window that holds the box, on a ladder with so many `rungs` in an octave."""
    (left, bottom, right, top), width, move = box, _width_for(projection, box), coarse_cell(size)
    needed = max(width / (size - 2 * BORDER_TEXELS - move), _finest_texel(projection))
    needed = max(needed, projection.least_texel)
    texel = math.exp2(math.ceil(rungs * math.log2(needed)) / rungs)
    if last and needed <= last[0].texel < (1 + 1.5 / rungs) * needed:
        if last[0].holds(box, size):
            return last[0]
        texel = last[0].texel
    return Window.snapped((left + right) / 2, (bottom + top) / 2, texel, fade_distance, move)


def _width_for(projection: Projection, box: Box) -> float:
    left, bottom, right, top = box
    return max(right - left, top - bottom, projection.widest_penumbra / MAX_RADIUS_FRACTION)


def _round_blockers(projection: Projection, receivers: Receivers) -> Box:
    """The box round every blocker of the receivers."""
    (x, y), (left, bottom, right, top) = receivers.origin.tolist(), receivers.box
    # With the origin, it holds the fog between the eye and the receivers too, for light shafts.
    box = x + min(left, 0), y + min(bottom, 0), x + max(right, 0), y + max(top, 0)
    margin, bounds = projection.widest_penumbra, projection.bounds
    left, bottom = max(box[0] - margin, bounds[0]), max(box[1] - margin, bounds[1])
    right, top = min(box[2] + margin, bounds[2]), min(box[3] + margin, bounds[3])
    extra = projection.extra_margin(receivers.depth)
    return left - extra, bottom - extra, right + extra, top + extra


def _finest_texel(projection: Projection) -> float:
    left, bottom, right, top = projection.bounds
    return _FLOAT_STEP * max(right - left, top - bottom, 1e-6)


def _nearer_width(samples: Array) -> float:
    """The width of the half of the picture whose pixels are the smaller.

    It is made of means alone, so no single sample can move it far, and its rung seldom changes.
    """
    octaves = np.log2(samples[2])
    weights = 1 - np.tanh(4 * (octaves - octaves.sum() / len(octaves)) - 1)
    weights /= weights.sum()
    variances = (samples[:2] - (samples[:2] @ weights)[:, None]) ** 2 @ weights
    return math.sqrt(12 * max(variances.tolist()))  # as for points spread evenly


def _rungs(widest: int, finest: int, count: int, split_texel: float) -> list[int]:
    """Up to `count` powers of two for the texels below cascade 0's, down to the `finest`.

    One between those moves to where it just holds a split cone, as no finer one serves under that.
    """
    octaves = widest - finest
    count = min(count, octaves)
    steps = (max(round(octaves * (n / count) ** _SPACING), n) for n in reversed(range(count)))
    rungs = [finest + step for step in steps]
    if split_texel and count > 1 and finest < (split := math.ceil(math.log2(split_texel))) < widest:
        nearest = min(rungs[:-1], key=lambda rung: (abs(rung - split), rung))
        rungs[rungs.index(nearest)] = split
    return rungs
