"""Which parts of a mesh enclose a volume. Only those are given a thickness in a light's maps."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from shadows.scene.model import Mesh


def solid_signs(mesh: Mesh) -> NDArray[np.float64]:
    """For each vertex: 1 if its connected part is closed, −1 if it is also inside out, else 0."""
    positions, random = mesh.vertices["position"], np.random.default_rng(0)
    if mesh.material.cutoff is not None:  # it may have holes anywhere
        return np.zeros(len(positions))
    # Vertices at one place are welded, whatever their normals. Adding 0 turns −0 into 0.
    places = np.ascontiguousarray(positions + 0).view("V12").ravel()
    _, welded = np.unique(places, return_inverse=True)
    corners, count = welded[mesh.triangles], len(positions)
    starts, ends = corners.ravel(), np.roll(corners, 1, axis=1).ravel()
    edges = coo_array((np.ones(len(starts), bool), (starts, ends)), (count, count))
    part_count, parts = connected_components(edges, directed=False)
    # In a closed part each edge is run once each way, so any antisymmetric sum over them cancels.
    f, g = random.integers(1 << 63, size=(2, count), dtype=np.uint64)
    unmatched = np.zeros(part_count, np.uint64)
    np.add.at(unmatched, parts[starts], f[starts] * g[ends] - f[ends] * g[starts])
    a, b, c = (positions.astype(np.float64) - positions[:1])[mesh.triangles.T]
    volumes = np.bincount(parts[corners[:, 0]], (a * np.cross(b, c)).sum(axis=1), part_count)
    return np.array((np.sign(volumes) * (unmatched == 0))[parts[welded]])
