"""Finds where a picture shows the flood's cut-off, so that a label can point at it."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter, uniform_filter

from shadows.viewer.inspector import Spot

Grid = NDArray[np.float32]

_LEAST_STEP = 0.04  # of visibility
_MOST_BEND = 0.005  # of the depth, on one surface


def find_cut_off(
    visibility: Grid, depth: Grid, is_too_wide: NDArray[np.bool_], columns: tuple[float, float]
) -> Spot | None:
    """A step from full light onto a gentle slope, near a penumbra that is too wide for the flood.

    The arrays span the picture, top row first. Only the `columns` are on show.
    """
    height, width = visibility.shape
    stride, steps = max(height // 180, 1), np.zeros_like(visibility)
    for axis in (0, 1):
        for way in (-stride, stride):
            lit, near, far = (np.roll(visibility, n * way, axis) for n in (1, -1, -2))
            is_step = (lit > 0.995) & (near > 0.5) & (np.abs(near - far) < 0.4 * (1 - near))
            before, after = (np.roll(depth, n * way, axis) for n in (2, -2))
            is_step &= np.abs(before + after - 2 * depth) < _MOST_BEND * depth
            steps = np.maximum(steps, is_step & (1 - near > _LEAST_STEP))
    y, x = np.linspace(0, 1, height)[:, None], np.linspace(0, 1, width)
    near_one = maximum_filter(is_too_wide, 5)
    rows, cells = (np.array(near_one.shape) - 1).tolist()
    steps *= near_one[(y * rows).round().astype(int), (x * cells).round().astype(int)]
    # A long line of steps, in the left part of what is on show, which leaves room for the label.
    middle = np.maximum(1 - np.abs((x - columns[0]) / (np.ptp(columns) + 1e-6) - 0.3) / 0.7, 0)
    middle = middle * (x > columns[0]) * (np.abs(y - 0.5) < 0.47)
    score = steps * uniform_filter(steps, height // 3 + 1) * middle
    row, column = divmod(int(score.argmax()), width)
    return ((column + 0.5) / width, (row + 0.5) / height) if score.max() > 0 else None
