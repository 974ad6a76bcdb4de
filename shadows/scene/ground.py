"""Finds the slab that a scene stands on. It fills every map, and from above it shades nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shadows.scene.hulls import BOX_TRIANGLES
from shadows.scene.instances import Batch
from shadows.scene.transforms import Array, apply


class Ground(NamedTuple):
    """An opaque, level rectangle or box that stands still, and is as wide as its scene."""

    batch: Batch
    low: Array
    high: Array

    @classmethod
    def of(cls, batches: Sequence[Batch], hull: Array) -> "Ground | None":
        for batch in batches:
            mesh = batch.part.mesh
            is_still = not (batch.group.moves or batch.part.skin)
            if is_still and mesh.material.is_opaque and batch.triangle_count <= BOX_TRIANGLES:
                points = apply(batch.world_from_mesh, mesh.vertices["position"]).reshape(-1, 3)
                low, high = points.min(axis=0), points.max(axis=0)
                is_box = np.all(np.isclose(points, low) | np.isclose(points, high))
                is_level = len(np.unique(points[np.isclose(points[:, 1], high[1])], axis=0)) == 4
                if is_box and is_level and np.all((high - low >= 0.99 * np.ptp(hull, axis=0))[::2]):
                    return cls(batch, low, high)
        return None

    def is_under(self, eye: Array) -> bool:
        """Whether nothing beneath it can be seen."""
        return bool(eye[1] > self.high[1] and np.all(((self.low < eye) & (eye < self.high))[::2]))
