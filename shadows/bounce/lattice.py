"""Where the probes stand: densely round what the camera looks at, and ever more sparsely beyond.

Along each axis a point's place in the lattice is the asinh of its distance from the focus. So one
lattice serves a room or a town, with no cascades to blend. bounce/probes.glsl has the same formula.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from shadows.bounce.light import Points
from shadows.scene.geometry import Geometry, Mask
from shadows.scene.transforms import Array, Vectors, lengths, triple

AXES = np.concatenate([np.eye(3), -np.eye(3)])  # that a probe's six faces look along
CORNERS = np.array(list(product((0, 1), repeat=3)))
LIFT = 0.25  # of a cell: a point takes its light from so far off its surface

_MOST_PROBES, _MOST_NODES = 6000, 250_000
_MOST_DENSITY = 10.0
_STEP = 1.5  # between two scales
_TOO_COARSE = 2.0  # times the cells that a camera would get from a lattice of its own
_SLACK = 0.1  # of a cell: a node that would weigh less than this gets no probe


class Focus(NamedTuple):
    """Where a camera wants its probes. It is rounded, so a small move needs no new rays."""

    point: tuple[float, float, float]
    scale: float
    floor: float  # the height of the one that it sees most. A layer of probes runs just above it

    @classmethod
    def on(cls, seen: Points, target: Array, distance: float) -> "Focus":
        """The camera's `target` and `distance` stand in if it sees nothing."""
        is_floor = seen.normals[:, 1] > 0.9
        heights = np.round(seen.points[:, 1].astype(float), 3)
        floors, counts = np.unique(heights[is_floor], return_counts=True)
        floor = float(floors[counts.argmax()]) if len(floors) else 0.0
        # Light varies little over an open floor, so what stands on it counts for more.
        stride = 1 + int(is_floor.sum()) // max(int((~is_floor).sum()) // 2, 4)
        points = np.vstack([seen.points[~is_floor], seen.points[is_floor][::stride]])
        if len(points) > 1:
            target = np.median(points, axis=0)
            distance = float(np.sqrt(lengths(points - target)).mean()) ** 2
        scale = _STEP ** round(math.log(max(0.7 * distance, 1e-4), _STEP))
        return cls(triple(np.round(target.astype(float) / scale) * scale), scale, floor)


class Lattice(NamedTuple):
    """Only the nodes beside some surface get a probe."""

    focus: tuple[float, float, float]
    scale: float  # in metres; this far from the focus, the cells begin to grow
    density: float  # nodes to that length, at the focus
    start: tuple[float, float, float] = (0.0, 0.0, 0.0)  # the focus's place
    shape: tuple[int, ...] = (2, 2, 2)

    def places(self, points: Vectors) -> Array:
        """In nodes from the first."""
        focus, start = (np.array(each, points.dtype) for each in (self.focus, self.start))
        return np.asarray(self.density * np.arcsinh((points - focus) / self.scale) + start)

    def points(self, places: Vectors) -> Array:
        return np.asarray(self.focus + self.scale * np.sinh((places - self.start) / self.density))

    def cell_sizes(self, points: Vectors) -> Array:
        """In metres along each axis."""
        return np.asarray(np.hypot(self.scale, points - self.focus) / self.density)

    def serves(self, seen: Points, focus: Focus) -> bool:
        """Whether its cells are fine enough for these points, whose own focus that is."""
        own = self._replace(focus=focus.point, scale=focus.scale)
        ratios = np.log(self.cell_sizes(seen.points) / own.cell_sizes(seen.points))
        return not ratios.size or bool(ratios.mean() <= math.log(_TOO_COARSE))


def fitted(focus: Focus, geometries: Sequence[Geometry], movers: Array) -> tuple[Lattice, Mask]:
    """The densest lattice that the budget allows, and which of its nodes need a probe.

    `movers` are the lowest and the highest corners of boxes that things move in.
    """
    lattice = Lattice(focus.point, focus.scale, 1.0)
    movers = np.concatenate([movers, [[focus.point]] * 2], axis=1)  # so that it is never empty
    boxes = [(lattice.places(movers), np.full((2, 1, 3), LIFT) * [[[-1]], [[1]]])]
    boxes += [_triangle_boxes(lattice, each) for each in geometries]
    bounds = np.concatenate([box for box, _ in boxes], axis=1)
    lifts = np.concatenate([np.broadcast_to(lift, box.shape) for box, lift in boxes], axis=1)
    floor = math.asinh((focus.floor - focus.point[1]) / focus.scale)
    density = 3.0
    for _ in range(3):
        lattice, needed = _spanning(lattice._replace(density=density), bounds, lifts, floor)
        room = (_MOST_PROBES / needed.sum()) ** 0.4, (_MOST_NODES / needed.size) ** 0.33
        density = min(density * float(min(room)), _MOST_DENSITY)
    return lattice, needed


def _triangle_boxes(lattice: Lattice, geometry: Geometry) -> tuple[Array, Array]:
    """Each triangle's bounds in the lattice, and how far its points are lifted past them."""
    a, b, c = lattice.places(geometry.vertices)[geometry.triangles.T]
    lift = LIFT * geometry.front_normals(np.arange(len(a))).astype(np.float32)
    lifts = (-np.abs(lift), np.abs(lift)) if geometry.material.double_sided else (lift, lift)
    bounds = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    return np.array(bounds), np.array(lifts)


def _spanning(lattice: Lattice, bounds: Array, lifts: Array, floor: float) -> tuple[Lattice, Mask]:
    # Across, the shifts are no simple fractions, or whole layers might lie in walls.
    shift = np.array([0.382, -(lattice.density * floor + LIFT) % 1, 0.271])
    low, high = lattice.density * bounds + lifts + shift
    first, last = np.floor(low + _SLACK).astype(int), np.ceil(high - _SLACK).astype(int)
    origin = first.min(axis=0)
    shape = np.maximum(last.max(axis=0) - origin + 1, 2)
    # Each box leaves a signed mark at its corners, and running sums fill it.
    ends = (np.array([first, last + 1]) - origin) * [(shape[1:] + 1).prod(), shape[2] + 1, 1]
    marks = sum(
        (-1) ** (x + y + z)
        * np.bincount(ends[x, :, 0] + ends[y, :, 1] + ends[z, :, 2], minlength=(shape + 1).prod())
        for x, y, z in CORNERS
    )
    needed = np.reshape(marks, shape + 1).cumsum(0).cumsum(1).cumsum(2)[:-1, :-1, :-1] > 0
    return lattice._replace(start=triple(shift - origin), shape=needed.shape), needed
