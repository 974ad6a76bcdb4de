"""The connected pieces of a mesh, and which of them enclose a volume."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import scipy
from numpy.typing import NDArray

from shadows.scene.animation import Indices
from shadows.scene.model import Mesh
from shadows.scene.transforms import Array, lengths


class Pieces(NamedTuple):
    """Vertices at one place count as joined, whatever their normals."""

    of_vertex: Indices
    is_closed: NDArray[np.bool_]
    volumes: Array  # as seen from its own middle: negative if it is inside out
    is_solid: NDArray[np.bool_]  # closed, and more than the two sides of a sheet


_KNOWN: WeakKeyDictionary[Mesh, Pieces] = WeakKeyDictionary()


def solid_signs(mesh: Mesh) -> Array:
    """For each vertex: 1 if its piece is closed, −1 if it is also inside out, else 0."""
    if mesh.material.cutoff is not None:  # it may have holes anywhere
        return np.zeros(len(mesh.vertices))
    of_vertex, is_closed, volumes, _ = pieces(mesh)
    return np.array((np.sign(volumes) * is_closed)[of_vertex])


def is_solid(mesh: Mesh) -> bool:
    found = pieces(mesh)
    return bool(found.is_solid[found.of_vertex[mesh.triangles]].all())


def pieces(mesh: Mesh) -> Pieces:
    if mesh not in _KNOWN:
        _KNOWN[mesh] = _find_pieces(mesh)
    return _KNOWN[mesh]


def _find_pieces(mesh: Mesh) -> Pieces:
    positions, random = mesh.vertices["position"], np.random.default_rng(0)
    places = np.ascontiguousarray(positions + 0).view("V12").ravel()  # adding 0 turns −0 into 0
    _, welded = np.unique(places, return_inverse=True)
    corners, count = welded[mesh.triangles], len(positions)
    starts, ends = corners.ravel(), np.roll(corners, 1, axis=1).ravel()
    edges = scipy.sparse.coo_array((np.ones(len(starts), bool), (starts, ends)), (count, count))
    piece_count, of_place = scipy.sparse.csgraph.connected_components(edges, directed=False)
    # In a closed piece each edge is run once each way, so any antisymmetric sum over them cancels.
    f, g = random.integers(1 << 63, size=(2, count), dtype=np.uint64)
    unmatched = np.zeros(piece_count, np.uint64)
    np.add.at(unmatched, of_place[starts], f[starts] * g[ends] - f[ends] * g[starts])

    of_vertex = of_place[welded]
    sizes = np.maximum(np.bincount(of_vertex, minlength=piece_count), 1)
    middles = np.stack([np.bincount(of_vertex, x, piece_count) / sizes for x in positions.T], 1)
    a, b, c = (positions - middles[of_vertex])[mesh.triangles.T]
    cones = np.einsum("ij,ij->i", a, np.cross(b, c)) / 6
    volumes = np.bincount(of_place[corners[:, 0]], cones, piece_count).astype(np.float64)
    extents = np.bincount(of_place[corners[:, 0]], lengths(a) ** 3, piece_count)
    is_closed = unmatched == 0
    return Pieces(of_vertex, is_closed, volumes, is_closed & (np.abs(volumes) > 1e-7 * extents))
