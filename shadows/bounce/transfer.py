"""What each probe sees. The rays are traced once, and any light can then be put through them.

The rays' hits are merged into surfels. A surfel takes light from the lamps and from the probes
round it, and a probe from the surfels that it sees. Going round that loop adds a bounce each time.
"""

from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from shadows.bounce.glow import glow_on
from shadows.bounce.lattice import AXES, CORNERS, LIFT, Lattice
from shadows.bounce.light import Points, Shine, landings, on_disc
from shadows.bounce.surfels import Samples, merged
from shadows.bounce.walls import find_links, find_walls, is_hollow, neighbours
from shadows.scene.animation import Indices
from shadows.scene.geometry import Floats, Mask
from shadows.scene.tracer import FAR, Tracer
from shadows.scene.transforms import lengths, spiral_directions, triple

_RAYS = 128  # in a bundle. Each probe has one bundle, and those indoors share out the spare ones
_SPARE_BUNDLES, _MOST_BUNDLES = 6000, 12
_SETS = 61  # of directions. Neighbouring bundles take different ones, so their errors cancel
_EDGES = 1200  # surfels that are sampled closely, for all lights together


class Transfer:
    """Probe n has the faces 6n to 6n + 5. Bundle n has the set of directions n % _SETS."""

    def __init__(self, tracer: Tracer, lattice: Lattice, needed: Mask, eye: Floats | None) -> None:
        """Hollows get no probes, but for any that the `eye` is in."""
        self.lattice, self.tracer = lattice, tracer
        nodes = np.argwhere(needed)
        sizes = lattice.cell_sizes(places := lattice.points(nodes))
        walls, shifts, is_free, sky, *_ = found = find_walls(tracer.walls, places, sizes)
        points = (places + shifts * sizes).astype(np.float32)
        links = find_links(tracer.walls, points, around := neighbours(nodes), is_free)
        is_seen = np.zeros_like(is_free) if eye is None else tracer.walls.in_sight(points, eye)
        is_dropped = is_free & is_hollow(around, links, found, is_seen)
        self._in_hollows = points[is_dropped]
        is_free &= ~is_dropped
        is_free[0] |= not is_free.any()
        nodes, self.walls, self.shifts = nodes[is_free], walls[is_free], shifts[is_free]
        self.count, self.points, self.links = len(nodes), points[is_free], links[is_free]
        self.numbers = np.full(lattice.shape, -1)  # of each node's probe
        self.numbers[*nodes.T] = np.arange(self.count)
        bundles = self._bundles(sky[is_free])
        owners = np.arange(self.count).repeat(bundles)
        means = scipy.sparse.csr_array(
            (1 / bundles[owners], (owners, np.arange(len(owners)))), dtype=np.float32
        )
        self._means, self._smoothing = means, _smoothing(neighbours(nodes), self.links)

        self.ways = _directions()
        cosines = np.maximum(self.ways @ AXES.T, 0).transpose(0, 2, 1)
        self._cosines = (cosines / cosines.sum(axis=2, keepdims=True)).astype(np.float32)
        self._trace(owners)
        self.to_surfels = self.gathering(self.surfels)
        self._radii = 0.3 * lattice.cell_sizes(self.surfels.points).min(axis=1)  # of the surfels

    @cached_property
    def glow(self) -> Floats:
        """What glowing surfaces send straight to each face."""
        return glow_on(self.tracer, self.points, self.ways, AXES).reshape(-1, 3)

    @property
    def focus(self) -> tuple[float, float, float]:
        """The lattice's, in the world."""
        return triple(self.tracer.origin + self.lattice.focus)

    def has_hollow_at(self, eye: Floats) -> bool:
        """Whether it is in a place whose probes were dropped, and does not just look into one."""
        dropped = self.tracer.walls.in_sight(self._in_hollows, eye).sum()
        return bool(dropped and dropped > self.tracer.walls.in_sight(self.points, eye).sum())

    def gathering(self, at: Points) -> "scipy.sparse.csr_array":
        """The matrix that gives the light at these points from the probes' faces."""
        lattice = self.lattice
        sizes = lattice.cell_sizes(at.points)
        lifts = at.normals * sizes
        places = lattice.places(at.points) + LIFT * lifts / lengths(lifts)[:, None]
        places = places.clip(0, np.subtract(lattice.shape, 1.001))
        corners = places.astype(int)[:, None] + CORNERS
        numbers = self.numbers[*corners.T].T
        rows, own = np.nonzero(numbers >= 0)
        probes = numbers[rows, own]
        weights = (1 - np.abs(places[rows] - corners[rows, own])).prod(axis=1) + 1e-3
        weights *= self.tracer.walls.in_sight(at.points[rows], self.points[probes])
        weights /= np.bincount(rows, weights)[rows] + 1e-12
        rows, probes, weights = (each[weights > 0] for each in (rows, probes, weights))
        normals = at.normals[rows]
        faces = 6 * probes[:, None] + np.arange(3) + 3 * (normals < 0)
        shares = (weights[:, None] * normals**2).astype(np.float32)
        shape = len(at.points), 6 * self.count
        return scipy.sparse.csr_array((shares.ravel(), (rows.repeat(3), faces.ravel())), shape)

    def light_on_surfels(self, shine: Shine, lights: int, rng: np.random.Generator) -> Floats:
        """What one of so many `lights` gives each: by one ray, or at a shadow's edge by many."""
        aims = on_disc(rng, len(self._radii))
        given = shine(self.surfels, aims, self._radii)
        edges = self._samples.on_edges(given, self.to_surfels, _EDGES // lights)
        given[edges] = self._samples.light_on(edges, shine, aims, self._radii)
        return given

    def faces(self, leaving: Floats, sky: Floats) -> Floats:
        """What each face gets from surfels that send out this light, and the sky along `ways`.

        A fourth channel goes through as the colours do, but for the tint of glass.
        """
        seen = np.concatenate([leaving, sky]).take(self._sources, axis=0)
        seen.reshape(-1, 4)[self._tinted, :3] *= self._tints
        faces = (self._cosines @ seen.reshape(_SETS, _RAYS, -1)).reshape(_SETS, 6, -1, 4)
        bundles = faces.transpose(2, 0, 1, 3).reshape(-1, 24)[: self._means.shape[1]]
        return np.asarray(self._means @ bundles).reshape(-1, 4)

    def smoothed(self, faces: Floats) -> Floats:
        """Probes × 6 × 4, with less noise. Surfels need no such help: each is one of many."""
        probes = self._smoothing @ (self._smoothing @ faces.reshape(-1, 24))
        return np.asarray(probes).reshape(-1, 6, 4)

    def _bundles(self, sky: NDArray[Any]) -> NDArray[Any]:
        """How many each probe gets. Indoors, few rays find the small patches that are lit."""
        enclosed = np.maximum(1 - 3 * sky, 0) ** 2
        needs = enclosed / self.lattice.cell_sizes(self.points).max(axis=1)
        spare = needs * _SPARE_BUNDLES / max(needs.sum(), 1e-30)
        return np.asarray(1 + np.minimum(spare, enclosed * _MOST_BUNDLES).round(), int)

    def _trace(self, owners: NDArray[Any]) -> None:
        """Finds the `surfels`, and for each ray the number of its surfel or of its bit of sky."""
        tracer, each = self.tracer, -(-len(owners) // _SETS)
        probes = np.resize(self.points[owners], (each, _SETS, 3)).transpose(1, 0, 2)
        rays = np.broadcast_arrays(probes[:, None], self.ways[:, :, None])
        starts, ways = (part.reshape(-1, 3) for part in rays)
        hits = tracer.casters.first_hits(starts, ways, np.full(len(starts), FAR))
        met = np.flatnonzero(hits["geomID"] >= 0)
        points, normals = landings(starts, ways, hits, met)
        firsts, members = merged(tracer.walls, self.lattice, points, normals)
        self.surfels = Points(
            points[firsts], normals[firsts], *tracer.casters.colors(hits, met[firsts])
        )
        self._samples = Samples.of(points, normals, firsts, members)
        self._sources = (len(firsts) + np.arange(_SETS * _RAYS)).repeat(each)
        self._sources[met] = members
        self._tinted, self._tints = met[:0], starts[:0]
        if tracer.glass.geometries:
            tints = tracer.tints(starts, ways, hits["tfar"])
            self._tinted = np.flatnonzero(tints.min(axis=1) < 1)
            self._tints = tints[self._tinted]


def _smoothing(around: Indices, links: Mask) -> "scipy.sparse.csr_array":
    """The matrix that mixes each probe with its neighbours, which evens out their noise.

    Two opposite ones count together and only if it sees both, so no slope of light is shifted.
    """
    own, weights = around[:, 1, 1, 1], np.tile(np.array([0.25, 0.5, 0.25], "f4"), len(around))
    mixing = scipy.sparse.eye_array(len(own), dtype=np.float32, format="csr")
    for line in np.s_[:, :, 1, 1], np.s_[:, 1, :, 1], np.s_[:, 1, 1, :]:
        columns = np.where(links[line].all(axis=1, keepdims=True), around[line], own[:, None])
        mixing = mixing @ scipy.sparse.csr_array((weights, (own.repeat(3), columns.ravel())))
    return scipy.sparse.csr_array(mixing)


def _directions() -> Floats:
    """Sets × rays × 3: an even spiral, turned at random for each set."""
    turns = scipy.spatial.transform.Rotation.from_quat(
        np.random.default_rng(0).normal(size=(_SETS, 4))
    ).as_matrix()
    return np.asarray(spiral_directions(_RAYS) @ turns, np.float32)
