"""4×4 float64 matrices that multiply column vectors. pyrr's row-vector matrices stay in here."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyrr import matrix44

Array = NDArray[np.float64]

X, Y, Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


def unit(vectors: ArrayLike) -> Array:
    """Vectors along the last axis at length 1. Zero vectors stay zero."""
    array = np.asarray(vectors, dtype=np.float64)
    length = np.sqrt((array * array).sum(axis=-1, keepdims=True))
    result: Array = array / np.maximum(length, 1e-300)
    return result


def triple(vector: Array) -> tuple[float, float, float]:
    x, y, z = vector[:3].tolist()
    return x, y, z


def translation(offset: ArrayLike) -> Array:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def scaling(factors: ArrayLike) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3] *= np.asarray(factors)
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
    vector, w = q[:, :3], q[:, 3, None, None]
    cross = np.zeros((len(q), 3, 3))
    cross[:, (2, 0, 1), (1, 2, 0)] = vector
    cross[:, (1, 2, 0), (2, 0, 1)] = -vector
    matrices = np.zeros((len(q), 4, 4))
    matrices[:, :3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * scales[:, None]
    matrices[:, :3, 3] = offsets
    matrices[:, 3, 3] = 1
    return matrices


def apply(matrix: Array, points: ArrayLike) -> Array:
    """Points (n × 3) through an affine matrix, or through each of a stack of them."""
    linear = np.swapaxes(matrix[..., :3, :3], -1, -2)
    result: Array = np.asarray(points) @ linear + matrix[..., None, :3, 3]
    return result


def look_along(eye: ArrayLike, forward: ArrayLike) -> Array:
    """view_from_world for an upright camera. Looking straight up or down is fine."""
    x, y, z = unit(forward).tolist()
    level = math.hypot(x, z)
    right_x, right_z = (-z / level, x / level) if level > 1e-9 else (1.0, 0.0)
    up = (-right_z * y, right_z * x - right_x * z, right_x * y)
    matrix = np.eye(4)
    matrix[:3, :3] = (right_x, 0.0, right_z), up, (-x, -y, -z)
    matrix[:3, 3] = -matrix[:3, :3] @ np.asarray(eye)
    return matrix


def orthographic(low: Array, high: Array, near: float, far: float) -> Array:
    """clip_from_view for the box whose cross-section runs from `low` to `high`."""
    box = low[0], high[0], low[1], high[1], near, far
    return np.array(matrix44.create_orthogonal_projection(*box).T)


def perspective(low: Array, high: Array, near: float, far: float) -> Array:
    """clip_from_view for the frustum whose section at distance 1 runs from `low` to `high`."""
    box = low[0] * near, high[0] * near, low[1] * near, high[1] * near, near, far
    return np.array(matrix44.create_perspective_projection_from_bounds(*box).T)
