"""4×4 float64 matrices that multiply column vectors. pyrr's row-vector matrices stay in here."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyrr import matrix44

Array = NDArray[np.float64]
Vectors = NDArray[Any]  # of any precision, which a result keeps
Pair = Array | tuple[float, float]

X, Y, Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
# The planes of clip space that bound a view: its four sides, and its far end.
FRUSTUM = np.array([(1, 0, 0, 1), (-1, 0, 0, 1), (0, 1, 0, 1), (0, -1, 0, 1), (0, 0, -1, 1)], float)
_IDENTITY = np.eye(4)
# A vector times this gives the nine numbers of the matrix that takes cross products with it.
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).transpose(0, 2, 1).reshape(3, 9)
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def unit(vectors: ArrayLike) -> Array:
    """Vectors along the last axis at length 1. Zero vectors stay zero."""
    array = np.asarray(vectors, dtype=np.float64)
    length = np.sqrt((array * array).sum(axis=-1, keepdims=True))
    result: Array = array / np.maximum(length, 1e-300)
    return result


def lengths(vectors: Vectors) -> Vectors:
    """Of each row."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))


def area_vectors(corners: Vectors) -> Vectors:
    """For triangles × 3 corners, each one's normal times its area."""
    return np.asarray(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2)


def disc_points(areas: NDArray[Any], angles: NDArray[Any]) -> Array:
    """Points of the unit disc, each with this share of its area nearer to the centre."""
    return np.asarray(np.sqrt(areas)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))


def spiral_directions(count: int, lowest: float = -1.0) -> Array:
    """Unit vectors that are spread evenly along Fibonacci's spiral, from y = 1 down to `lowest`."""
    up = 1 - (1 - lowest) * (np.arange(count) + 0.5) / count
    turn, across = GOLDEN_ANGLE * np.arange(count), np.sqrt(1 - up**2)
    return np.column_stack([across * np.cos(turn), up, across * np.sin(turn)])


def direction(vector: ArrayLike) -> tuple[float, float, float]:
    """As `unit`, for one vector, and several times faster."""
    x, y, z = np.asarray(vector).tolist()
    length = max(math.hypot(x, y, z), 1e-300)
    return x / length, y / length, z / length


def triple(vector: Vectors) -> tuple[float, float, float]:
    x, y, z = vector[:3].tolist()
    return x, y, z


def translation(offset: ArrayLike) -> Array:
    """pyrr's own inspects its signature at every call, which would take a fifth of a frame."""
    matrix = _IDENTITY.copy()
    matrix[:3, 3] = offset
    return matrix


def scaling(factors: ArrayLike) -> Array:
    matrix: Array = matrix44.create_from_scale(np.broadcast_to(factors, 3), np.float64)
    return matrix


def rotation(axis: ArrayLike, degrees: float) -> Array:
    """Counter-clockwise, seen from the tip of the axis."""
    if degrees == 0:
        return np.eye(4)
    return np.array(matrix44.create_from_axis_rotation(unit(axis), math.radians(degrees)).T)


def euler(degrees: tuple[float, float, float]) -> Array:
    """Turns about x, then y, then z."""
    return rotation(Z, degrees[2]) @ rotation(Y, degrees[1]) @ rotation(X, degrees[0])


def compose(offsets: Array, quaternions: Array, scales: Array) -> Array:
    """Translation × rotation × scale for each row. Quaternions are glTF's (x, y, z, w)."""
    q = unit(quaternions)
    cross, w = (q[:, :3] @ _CROSS).reshape(-1, 3, 3), q[:, 3, None, None]
    matrices = np.zeros((len(q), 4, 4))
    matrices[:, :3, :3] = (_IDENTITY[:3, :3] + 2 * (w * cross + cross @ cross)) * scales[:, None]
    matrices[:, :3, 3] = offsets
    matrices[:, 3, 3] = 1
    return matrices


def apply(matrix: Array, points: ArrayLike) -> Array:
    """Points (n × 3) through an affine matrix, or through each of a stack of them."""
    linear = np.swapaxes(matrix[..., :3, :3], -1, -2)
    result: Array = np.asarray(points) @ linear + matrix[..., None, :3, 3]
    return result


def scale_of(matrix: Array) -> float:
    """By how much it multiplies lengths, on average."""
    return float(abs(np.linalg.det(matrix[:3, :3])) ** (1 / 3))


def look_along(eye: ArrayLike, forward: ArrayLike) -> Array:
    """view_from_world for an upright camera. Looking straight up or down is fine."""
    return np.asarray(_facing(direction(forward)) @ translation(np.negative(eye)))


@lru_cache(256)
def _facing(forward: tuple[float, float, float]) -> Array:
    x, y, z = forward
    up = Y if math.hypot(x, z) > 1e-9 else (0.0, 0.0, y)
    matrix: Array = matrix44.create_look_at(np.zeros(3), np.array(forward), np.array(up)).T
    return matrix


def orthographic(low: Pair, high: Pair, near: float, far: float) -> Array:
    """clip_from_view for the box whose cross-section runs from `low` to `high`."""
    sides = low[0], high[0], low[1], high[1]
    matrix: Array = matrix44.create_orthogonal_projection(*sides, near, far, np.float64).T
    return matrix


def perspective(low: Pair, high: Pair, near: float, far: float) -> Array:
    """clip_from_view for the frustum whose section at distance 1 runs from `low` to `high`."""
    sides = (near * tangent for tangent in (low[0], high[0], low[1], high[1]))
    matrix: Array = matrix44.create_perspective_projection_from_bounds(
        *sides, near, far, np.float64
    ).T
    return matrix
