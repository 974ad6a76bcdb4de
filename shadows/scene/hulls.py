"""Small sets of points whose convex hull holds something, for fitting the light's map."""

from itertools import product
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from shadows.scene.transforms import Array, apply

BOX_TRIANGLES = 12
_MAX_EXACT = 20_000  # with more points than this, a box is cheaper and nearly as tight
_MAX_KEPT = 512


def box(points: NDArray[Any]) -> Array:
    """The eight corners of the axis-aligned box round the points."""
    ranges = zip(points.min(axis=0), points.max(axis=0), strict=True)
    return np.array(list(product(*ranges)), dtype=np.float64)


def enclose(points: NDArray[Any]) -> Array:
    if not 8 < len(points) <= _MAX_EXACT or np.ptp(points, axis=0).max() == 0:
        return box(points)
    scaled = (points - points.mean(axis=0)) / np.ptp(points, axis=0).max()
    corners = scipy.spatial.ConvexHull(
        scaled, qhull_options="QJ"
    ).vertices  # QJ copes with flat input
    return np.asarray(points[corners], np.float64) if len(corners) <= _MAX_KEPT else box(points)


def repeat(hull: Array, matrices: Array) -> Array:
    """The points of a hull in each of many places."""
    points = hull if len(hull) * len(matrices) <= _MAX_EXACT else box(hull)
    return apply(matrices, points).reshape(-1, 3)


def padded(points: Array, by: ArrayLike) -> Array:
    """Points round all that lies so far from the hull, along each axis."""
    corners = box(np.array([[-1, -1, -1], [1, 1, 1]]) * by)
    return np.asarray((points[:, None] + corners).reshape(-1, 3))
