"""Finds the large triangles whose planes pass through a light, such as a fin's under a panel.

No map shows them, though they hide much of that light. techniques/sweep/edge_on.glsl tests them.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import scipy

from shadows.scene.clearance import largest
from shadows.scene.instances import Batch
from shadows.scene.light import Light
from shadows.scene.transforms import Array, apply, area_vectors, lengths, unit

_CANDIDATES = 2048
_MOST_JOINED, _SHEETS = 20_000, 8  # triangles of a mesh that is searched for sheets, and its sheets
_LEAST_SIZE = 1e-3  # the area that the light's rim sees, over its squared distance from the eye


class LargeTriangles(NamedTuple):
    """The largest that are opaque and stand still."""

    corners: Array  # triangles × 3 × 3
    normals: Array
    areas: Array

    @classmethod
    def of(cls, batches: Sequence[Batch]) -> "LargeTriangles":
        corners = np.concatenate([np.zeros((0, 3, 3)), *map(_largest_of, batches)])
        corners = largest(corners, _CANDIDATES)
        normals = area_vectors(corners)
        return cls(corners, unit(normals), lengths(normals))

    def edge_on(self, light: Light, eye: Array) -> Array:
        """The corners of those that matter, the most important first."""
        place = np.array(light.shading(np.zeros(3))["light_place"])
        offsets = self.normals @ place[:3] - place[3] * np.vecdot(self.normals, self.corners[:, 0])
        reaches = lengths(self.normals @ light.half_axes.T)
        chosen = np.flatnonzero(np.abs(offsets) < reaches)
        corners, areas = self.corners[chosen], self.areas[chosen]
        middles, missed = corners.mean(axis=1), reaches[chosen] - np.abs(offsets[chosen])
        sines = missed / np.hypot(missed, lengths(place[:3] - place[3] * middles))
        sizes = sines * areas / (areas + lengths(middles - eye) ** 2)
        order = np.argsort(-sizes, kind="stable")
        return np.asarray(corners[order[sizes[order] > _LEAST_SIZE]])


def _largest_of(batch: Batch) -> Array:
    group, part, material = batch.group, batch.part, batch.part.mesh.material
    is_plain = material.is_opaque and not (part.skin or part.morph)
    still = ~group.moving[batch.copies] & (is_plain and batch.casts)
    if not still.any():
        return np.zeros((0, 3, 3))
    count = -(-_CANDIDATES // int(still.sum()))
    local = largest(_undivided(part.mesh.vertices["position"][part.mesh.triangles]), count)
    return apply(batch.world_from_mesh[still], local.reshape(-1, 3)).reshape(-1, 3, 3)


def _undivided(corners: Array) -> Array:
    """The same surfaces, with the triangles of each large, convex sheet replaced by a few."""
    if len(corners) > _MOST_JOINED:
        return corners
    normals = unit(vectors := area_vectors(corners.astype(float)))
    offsets = np.vecdot(normals, corners[:, 0]) / (np.ptp(corners) or 1)
    keys = np.round(normals * 999) @ (1, 2e3, 4e6) + np.round(offsets * 9999) * 8e9
    _, planes, counts = np.unique(keys, return_inverse=True, return_counts=True)
    areas, fans = np.bincount(planes, lengths(vectors)), []
    is_kept = np.ones(len(corners), bool)
    for plane in np.argsort(-areas * (counts > 2))[: min(_SHEETS, np.count_nonzero(counts > 2))]:
        points = corners[own := planes == plane].reshape(-1, 3)
        flat = np.delete(points, np.abs(normals[own][0]).argmax(), axis=1)
        with suppress(scipy.spatial.QhullError):  # it has no area
            rim = points[scipy.spatial.ConvexHull(flat).vertices]
            fan = np.stack(np.broadcast_arrays(rim[0], rim[1:-1], rim[2:]), axis=1)
            if np.isclose(lengths(area_vectors(fan)).sum(), areas[plane], rtol=1e-3, atol=0):
                is_kept &= ~own
                fans.append(fan)
    return np.concatenate([corners[is_kept], *fans])
