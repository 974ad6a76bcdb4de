"""Fits a sun's cascades to what the camera sees. `sun_cascades`, at the end, is the way in."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from shadows.scene.cascades import Receivers, fit_cascades
from shadows.scene.transforms import Array

GRID = 40, 32  # samples of the picture, across and up


class Plane(NamedTuple):
    """What the fit needs to know of the sun's plane, in metres."""

    bounds: tuple[float, ...]  # of the whole scene: left, bottom, right and top
    widest_penumbra: float  # the largest radius that anything could throw
    least_texel: float  # in a finer map, the flood would not span that
    split_texel: float = 0.0  # only a rectangle needs one

    def extra_margin(self, depth: float) -> float:
        return 0.0


def sun_cascades(inputs: dict[str, Any], offsets: Array, side: int) -> list[Array]:
    """The clip_from_world of each, the widest first.

    `offsets` run from the eye to each pixel's point, and are zero on the background. An engine
    reduces them on the GPU, and reads the box and the grid back a frame late.
    """
    axes, near, far = np.array(inputs["light_from_world"]), inputs["near"], inputs["far"]
    eye = np.linalg.inv(inputs["view_from_world"])[:3, 3]
    places, distances = offsets @ axes[:2, :3].T, np.linalg.norm(offsets, axis=2)
    seen = places[distances > 0]
    rows, columns = (
        np.arange(count) * (size - 1) // (count - 1)
        for size, count in zip(distances.shape, GRID[::-1], strict=True)
    )
    samples = np.dstack([places, distances, distances > 0])[np.ix_(rows, columns)].reshape(-1, 4)
    box = (*seen.min(axis=0), *seen.max(axis=0))
    receivers = Receivers(axes[:2, :3] @ eye, box, samples.astype(np.float32))
    plane: Any = Plane(inputs["bounds"], inputs["widest_penumbra"], inputs["least_texel"])
    matrices = []
    for x, y, texel, _ in fit_cascades(plane, receivers, side, inputs["most_cascades"], np.inf):
        scale = np.array([2 / (side * texel), 2 / (side * texel), -2 / (far - near), 1])
        matrix = np.diag(scale)
        matrix[:3, 3] = -x * scale[0], -y * scale[1], -(far + near) / (far - near)
        matrices.append(matrix @ axes)
    return matrices
