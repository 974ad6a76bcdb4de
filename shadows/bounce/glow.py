"""The light that glowing surfaces send straight to the probes.

Few of a probe's rays meet a small lamp, which would leave blotches. So it also aims at points of
the lamps, and multiple importance sampling weighs the two kinds of ray (Veach and Guibas, 1995).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shadows.scene.geometry import Floats, Geometry, Mask
from shadows.scene.model import LUMINANCE
from shadows.scene.tracer import FAR, Group, Hits, Tracer
from shadows.scene.transforms import Array, area_vectors, lengths, unit

_AIMED = 32  # rays of each probe


class _Rays(NamedTuple):
    """Each ends on a glowing surface."""

    probes: NDArray[Any]
    ways: Floats
    hits: Hits

    def where(self, kept: Mask) -> "_Rays":
        hits = {key: values[kept] for key, values in self.hits.items()}
        return _Rays(self.probes[kept], self.ways[kept], hits)


def glow_on(tracer: Tracer, probes: Floats, sets: Floats, axes: Array) -> Floats:
    """Probes × axes × 3. The probes take turns with these `sets` of evenly spread directions."""
    faces = np.zeros((len(probes), len(axes), 3), np.float32)
    lamps = Group([each for each in tracer.casters.geometries if _brightness(each) > 0])
    powers = [_brightness(each) * _areas(each) for each in lamps.geometries]
    if not (power := sum(each.sum() for each in powers)):
        return faces
    aimed_per_area = np.array([*map(_brightness, lamps.geometries)]) * _AIMED / power
    for own, ways, hits in _spread(lamps, probes, sets), _aimed(lamps, probes, powers):
        reach = np.asarray(0.999 * hits["tfar"], np.float32)
        passed = tracer.passed(probes[own], ways, reach)
        seen = np.flatnonzero(passed.any(axis=1))
        light = lamps.colors(hits, seen)[1] * passed[seen]
        # How many rays of both kinds a steradian gets there.
        cosines = np.maximum(np.abs(np.vecdot(unit(hits["Ng"]), ways)), 1e-9)
        densities = aimed_per_area[hits["geomID"]] * reach**2 / cosines
        densities += sets.shape[1] / (4 * np.pi)
        shares = np.maximum(ways @ axes.T, 0) / (np.pi * densities[:, None])
        np.add.at(faces, own[seen], (shares[seen, :, None] * light[:, None]).astype("f4"))
    return faces


def _spread(lamps: Group, probes: Floats, sets: Floats) -> _Rays:
    own = np.arange(len(probes)).repeat(sets.shape[1])
    ways = np.resize(sets, (len(own), 3))
    hits = lamps.first_hits(probes[own], ways, np.full(len(own), FAR))
    return _Rays(own, ways, hits).where(hits["geomID"] >= 0)


def _aimed(lamps: Group, probes: Floats, powers: list[Array]) -> _Rays:
    """A triangle gets rays in proportion to its power."""
    rng, own = np.random.default_rng(0), np.arange(len(probes)).repeat(_AIMED)
    sums, firsts = np.concatenate(powers).cumsum(), np.cumsum([0, *map(len, powers)])
    strata = (np.arange(len(own)) % _AIMED + rng.random(len(own))) / _AIMED
    chosen = sums.searchsorted(strata * sums[-1])
    numbers = firsts.searchsorted(chosen, side="right") - 1
    triangles, (u, v) = chosen - firsts[numbers], rng.random((2, len(own)), np.float32)
    u, v = np.where(u + v > 1, [1 - u, 1 - v], [u, v])
    a, b, c = corners = np.zeros((3, len(own), 3), np.float32)
    is_there = np.ones(len(own), bool)
    for geometry, on in lamps.by_geometry(numbers):
        is_there[on] = ~geometry.is_clipped(triangles[on], u[on], v[on])
        corners[:, on] = geometry.vertices[geometry.triangles[triangles[on]].T]
    ways = a + u[:, None] * (b - a) + v[:, None] * (c - a) - probes[own]
    hits = {"geomID": numbers, "primID": triangles, "u": u, "v": v}
    hits |= {"tfar": lengths(ways).astype("f4"), "Ng": np.cross(b - a, c - a)}
    return _Rays(own, unit(ways).astype(np.float32), hits).where(is_there)


def _brightness(geometry: Geometry) -> float:
    """A guess, which only decides where the rays go."""
    return 1.0 if geometry.material.unlit else float(LUMINANCE @ geometry.material.emission)


def _areas(geometry: Geometry) -> Array:
    return lengths(area_vectors(geometry.vertices[geometry.triangles].astype(float)))
