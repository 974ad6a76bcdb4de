"""Surfels: small patches of the scene, each of which is lit as one."""

from typing import NamedTuple

import numpy as np
import scipy

from shadows.bounce.lattice import AXES, Lattice
from shadows.bounce.light import Places, Shine
from shadows.scene.animation import Indices
from shadows.scene.geometry import Floats
from shadows.scene.tracer import Group
from shadows.scene.transforms import Array

_SURFELS = 2  # along a cell
_SAMPLES = 24  # of a surfel that a shadow's edge may cross


def merged(
    walls: Group, lattice: Lattice, points: Floats, normals: Floats
) -> tuple[Indices, Indices]:
    """One hit to stand for each surfel, and the surfel of each hit.

    Hits in one part of a cell that face one way are merged. But a floor may run on under a
    wall. So where others face another way, a hit must also see the one that stands for it.
    """
    shape = _SURFELS * (np.array(lattice.shape) + 1)
    places = (_SURFELS * (lattice.places(points) + 1)).astype(np.int32)
    parts = np.ravel_multi_index(tuple(places.T), shape, mode="clip")
    parts = (np.bincount(parts, minlength=1) > 0).cumsum()[parts] - 1
    sides = (normals @ AXES.T.astype(np.float32)).argmax(axis=1)
    keys, standing = 6 * parts + sides, np.zeros(len(points), int)
    table = np.full(6 * (parts.max(initial=0) + 1), -1)
    table[keys] = 0
    is_mixed = (table.reshape(-1, 6) == 0).sum(axis=1) > 1
    pending = np.arange(len(points))
    for is_last in (False, False, False, True):
        table[keys[pending]] = pending
        standing[pending] = table[keys[pending]]
        pending = pending[is_mixed[parts[pending]] & (not is_last)]
        pending = pending[~walls.in_sight(points[pending], points[standing[pending]])]
    stands = np.bincount(standing, minlength=len(points)) > 0
    return np.flatnonzero(stands), stands.cumsum()[standing] - 1


class Samples(NamedTuple):
    """Some of each surfel's hits.

    A room may get all its light from a few dozen surfels. With one ray for each, it would flicker
    as a shadow's edge moved over them.
    """

    points: Floats  # surfels × samples × 3
    normals: Floats
    counts: Indices  # of all its hits, which tell how much it matters to the probes

    @classmethod
    def of(cls, points: Floats, normals: Floats, firsts: Indices, members: Indices) -> "Samples":
        """From the hits, and what `merged` has made of them."""
        chosen, hits = firsts[:, None].repeat(_SAMPLES, axis=1), np.arange(len(members))
        chosen[members, hits % _SAMPLES] = hits
        return cls(points[chosen], normals[chosen], np.bincount(members))

    def on_edges(self, given: Floats, from_probes: "scipy.sparse.csr_array", most: int) -> Indices:
        """Those that matter most, of the surfels whose probes serve both lit and dark ones."""
        flags = np.array([given.any(axis=1), ~given.any(axis=1)], np.float32).T
        lit, dark = (from_probes @ (from_probes.T @ flags)).T
        needs = self.counts * lit * dark / ((lit + dark) ** 2 + 1e-20)
        return np.argsort(-needs)[: min(most, np.count_nonzero(needs))]

    def light_on(self, surfels: Indices, shine: Shine, aims: Array, nearest: Array) -> Floats:
        """The mean of `shine` over each of these. The last two are as for one ray from all."""
        at = Places(self.points[surfels].reshape(-1, 3), self.normals[surfels].reshape(-1, 3))
        aims = aims[(_SAMPLES * surfels[:, None] + np.arange(_SAMPLES)).ravel() % len(aims)]
        given = shine(at, aims, nearest[surfels].repeat(_SAMPLES))
        return np.asarray(given.reshape(-1, _SAMPLES, 3).mean(axis=1))
