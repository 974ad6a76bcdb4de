"""Finds how close things come to a bulb, such as its shade or the post beside it."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from shadows.limits import MAX_LIGHTS
from shadows.scene.model import Mesh
from shadows.scene.transforms import Array, apply, area_vectors, lengths

Place = tuple[float, float, float]

_SAMPLED = 200_000  # triangles of a scene
_ASKEW = np.array([1, math.e, math.pi])  # along which no two points of a grid lie equally far


class Obstacles:
    """The triangles of some meshes, each of which comes with a matrix for every copy of it."""

    def __init__(self, placed: Sequence[tuple[Mesh, Array]]) -> None:
        each = [np.zeros((0, 3))]
        for mesh, matrices in placed:
            most = max(_SAMPLED // (len(placed) * len(matrices)), 1)
            corners = _sample(mesh.vertices["position"][mesh.triangles], most)
            each.append(apply(matrices, corners.reshape(-1, 3)).reshape(-1, 3))
        self._corners = corners = np.concatenate(each).reshape(-1, 3, 3)
        self._lows, self._highs = corners.min(axis=1).T.copy(), corners.max(axis=1).T.copy()
        self.to_surface = lru_cache(MAX_LIGHTS)(self._to_surface)
        self.to_silhouette = lru_cache(MAX_LIGHTS)(self._to_silhouette)

    def _to_surface(self, point: Place, most: float) -> float:
        """The distance to the nearest triangle; infinite if none is within `most`."""
        if not len(near := self._near(point, most)):
            return math.inf
        from trimesh.triangles import closest_point  # slow to import

        with np.errstate(all="ignore"):  # a triangle may have no area
            gaps = lengths(closest_point(near, np.zeros((len(near), 3))))
        return float(gaps.min(initial=math.inf, where=gaps <= most))

    def _to_silhouette(self, point: Place, most: float) -> float:
        """The same, to the nearest edge that throws a penumbra. A flat ceiling has none.

        Wind every triangle the same way, as the point sees it. An edge within a surface is then
        walked once in each direction, and cancels. The silhouettes are left.
        """
        near = self._near(point, most)
        windings = np.copysign(1, np.vecdot(area_vectors(near), near[:, 0])).repeat(3)
        starts, ends = near.reshape(-1, 3), np.roll(near, 1, axis=1).reshape(-1, 3)
        _, edges = np.unique(((starts + ends) @ _ASKEW).astype("f4"), return_inverse=True)
        steps = ends - starts
        is_silhouette = np.bincount(edges, windings * np.sign(steps @ _ASKEW))[edges] != 0
        shares = -np.vecdot(starts, steps) / np.maximum(np.vecdot(steps, steps), 1e-30)
        gaps = lengths(starts + shares.clip(0, 1)[:, None] * steps)
        return float(gaps.min(initial=math.inf, where=is_silhouette & (gaps <= most)))

    def _near(self, point: Place, most: float) -> Array:
        """The corners of those that may be within `most` of the point, relative to it."""
        column = np.reshape(point, (3, 1))
        is_near = ((self._lows <= column + most) & (self._highs >= column - most)).all(axis=0)
        return np.asarray(self._corners[is_near] - point)


def fitted_radius(widest: float, room: float) -> float:
    """Of a lamp that must not reach through its shade or its ceiling, which is `room` away."""
    return min(max(0.8 * room, 0.02 * widest), widest)


def largest(corners: Array, count: int) -> Array:
    if len(corners) <= count:
        return corners
    return np.asarray(corners[np.argpartition(-lengths(area_vectors(corners)), count)[:count]])


def _sample(corners: Array, count: int) -> Array:
    """Evenly spaced triangles stand for the fine parts of a mesh. Its large ones all count."""
    if len(corners) <= count:
        return corners
    return np.concatenate([corners[:: 1 + 2 * len(corners) // count], largest(corners, count // 2)])
