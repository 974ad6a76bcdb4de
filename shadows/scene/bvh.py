"""A bounding volume hierarchy in numpy, which traces the sky's light where Embree has no wheel.

It is a complete binary tree, so it needs no pointers: node n has the children 2n and 2n + 1. All
the rays go down it together, a level at a time.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadows.scene.geometry import Floats

_BATCH_RAYS = 4096
_EDGE = 1e-5  # of a triangle, by which it overlaps its neighbours


class Bvh:
    """It answers `run` as embreex's scene does."""

    def __init__(self, meshes: Sequence[tuple[Floats, NDArray[np.int32]]]) -> None:
        corners = np.concatenate([vertices[triangles] for vertices, triangles in meshes])
        depth = (len(corners) - 1).bit_length()
        order = np.arange(1 << depth) * len(corners) >> depth  # some come twice
        boxes = np.hstack([corners.min(axis=1), -corners.max(axis=1)])
        # Halving by size as well as by place keeps a vast floor from swelling every box.
        keys = np.c_[corners.mean(axis=1), np.ptp(corners, axis=1).max(axis=1) / 2]
        for level in range(depth):
            nodes = order.reshape(1 << level, -1)
            own = keys[nodes]
            along = np.take_along_axis(own, own.std(axis=1).argmax(axis=1)[:, None, None], 2)
            order = np.take_along_axis(nodes, along[..., 0].argsort(axis=1), 1).ravel()
        levels = [boxes[order].reshape(1 << n, -1, 6).min(axis=1) for n in range(depth + 1)]
        self._levels = [each.T * np.repeat([1, -1], 3).astype("f4")[:, None] for each in levels]
        self._corners = corners[order]
        counts = [len(triangles) for _, triangles in meshes]
        self._names = {
            "geomID": np.repeat(np.arange(len(counts)), counts)[order],
            "primID": np.concatenate([np.arange(count) for count in counts])[order],
        }

    def run(self, starts: Floats, ways: Floats, dists: Floats, **how: Any) -> Any:
        """What each ray first meets within `dists`; for a `query`, just the number of its mesh."""
        count = len(starts)
        hits: dict[str, NDArray[Any]] = {name: np.full(count, -1) for name in self._names}
        hits |= {"tfar": dists.copy(), "Ng": np.zeros((count, 3), "f4")}
        hits |= {name: np.zeros(count, "f4") for name in "uv"}
        for first in range(0, count, _BATCH_RAYS):
            some = slice(first, first + _BATCH_RAYS)
            rays, found = self._nearest(starts[some], ways[some], dists[some])
            for name, values in found.items():
                hits[name][first + rays] = values
        return hits["geomID"] if "query" in how else hits

    def _nearest(
        self, starts: Floats, ways: Floats, reach: Floats
    ) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
        rays, leaves = self._leaves(starts, ways, reach)
        a, b, c = self._corners[leaves].astype(np.float64).transpose(1, 0, 2)
        way, toward, normal = ways[rays], a - starts[rays], np.cross(b - a, c - a)
        facing, aside = np.vecdot(normal, way), np.cross(toward, way)
        facing[facing == 0] = 1e-100
        t = np.vecdot(normal, toward) / facing
        u, v = np.vecdot(aside, c - a) / facing, np.vecdot(aside, a - b) / facing
        inside = np.minimum(np.minimum(u, v), 1 - u - v) >= -_EDGE
        met = np.flatnonzero(inside & (t > 0) & (t < reach[rays]))
        met = met[np.lexsort((t[met], rays[met]))]
        met = met[np.unique(rays[met], return_index=True)[1]]
        names = {name: numbers[leaves[met]] for name, numbers in self._names.items()}
        return rays[met], names | {"tfar": t[met], "u": u[met], "v": v[met], "Ng": normal[met]}

    def _leaves(
        self, starts: Floats, ways: Floats, reach: Floats
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each pair of a ray and a leaf whose box it crosses."""
        origins, slopes = starts.T.copy(), 1 / np.where(np.abs(ways) < 1e-12, 1e-12, ways).T.copy()
        rays, nodes = np.arange(len(starts)), np.zeros(len(starts), int)
        for boxes in self._levels[1:]:
            children = 2 * nodes + np.array([[0], [1]])
            enters, leaves = np.float32(0), reach[rays]
            for axis in range(3):
                origin, slope = origins[axis][rays], slopes[axis][rays]
                low, high = ((boxes[side][children] - origin) * slope for side in (axis, axis + 3))
                enters = np.maximum(enters, np.minimum(low, high))
                leaves = np.minimum(leaves, np.maximum(low, high))
            crossed = enters <= leaves * np.float32(1 + _EDGE)
            rays, nodes = np.broadcast_to(rays, crossed.shape)[crossed], children[crossed]
        return rays, nodes
