"""Guesses that a model whose format names no up axis was made with Z up, where that is plain."""

import numpy as np

from shadows.scene import transforms
from shadows.scene.model import Model
from shadows.scene.transforms import Array

_NEAR = 0.03  # of the model's extent along an axis
_FLATTEST = 0.25  # a thinner thing on z = 0 may as well be a picture that hangs on that plane


def stands_on_z(model: Model, is_usually_z_up: bool) -> bool:
    """Whether it rests on the plane z = 0, and could not as well rest on y = 0."""
    hull = model.hull()
    low, size = hull.min(axis=0), np.ptp(hull, axis=0)
    if not abs(low[2]) < _NEAR * size[2]:
        return False
    if 0.1 * size[1] < -low[1] < 0.9 * size[1]:  # y = 0 runs through it
        return is_usually_z_up or bool(size[2] > _FLATTEST * size[:2].min())
    # It lies beside both planes. Then it must be tallest along z, and have the broader foot there.
    pose = model.rig.pose()
    points = np.concatenate(
        [
            transforms.apply(part.model_from_mesh(pose)[0], part.mesh.vertices["position"])
            for part in model.parts
        ]
    )
    return bool(size[2] > size[:2].max() and _foot(points, 2) > 1.5 * _foot(points, 1))


def _foot(points: Array, axis: int) -> float:
    """How much of its bounding box's lower face it spans where it touches that."""
    heights, across = points[:, axis], np.delete(points, axis, axis=1)
    touching = across[heights <= heights.min() + _NEAR * np.ptp(heights)]
    return float(np.prod(np.ptp(touching, axis=0) / (np.ptp(across, axis=0) + 1e-300)))
