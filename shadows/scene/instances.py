"""Gathers the objects that show the same model, so that one draw call serves them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shadows.scene import hulls, transforms
from shadows.scene.animation import Clip, Indices
from shadows.scene.description import Object
from shadows.scene.model import Model, Part, Records, linear
from shadows.scene.transforms import Array

# The rows of world_from_mesh; then wind strength, phase, and the mesh's height above its object.
INSTANCE = np.dtype(
    [("row0", "f4", 4), ("row1", "f4", 4), ("row2", "f4", 4), ("tint", "f4", 3), ("wind", "f4", 3)]
)
WIND_REACH = 0.3  # metres that a wind of strength 1 moves a vertex at most; see wind.glsl
WIND_PERIOD = 200 * np.pi  # seconds after which every wave of it repeats
# The entries of a turn about y that are its cosine, its sine, and 1.
_YAW_PARTS = np.array(
    [np.diag([1, 0, 1, 0]), np.diag([1, 0], 2) - np.diag([1, 0], -2), np.diag([0, 1, 0, 1])], float
).reshape(3, 16)
_TURNS = 32  # at which the hull of a spinning object is taken


def _yaw(radians: Array) -> Array:
    turns = np.array([np.cos(radians), np.sin(radians), np.ones(len(radians))])
    return np.asarray((turns.T @ _YAW_PARTS).reshape(-1, 4, 4))


def _copies(item: Object) -> tuple[Array, Array]:
    """Where each copy of the object stands, and its shape there: local_from_model."""
    shape = transforms.euler(item.rotation_degrees) @ transforms.scaling(item.scale)
    if item.handedness == "left":
        shape = shape @ transforms.scaling((1, 1, -1))
    if item.up == "z":
        shape = shape @ transforms.rotation(transforms.X, -90)
    shapes = (transforms.translation((item.orbit_radius, 0, 0)) @ shape)[None]
    places = np.array([item.position])
    if ring := item.scatter:
        area, bearing, yaw, size = np.random.default_rng(ring.seed).random((4, ring.count))
        radius = np.sqrt(ring.inner_radius**2 * (1 - area) + ring.radius**2 * area)
        places = places + radius[:, None] * _yaw(2 * np.pi * bearing)[:, :3, 0]
        shapes = _yaw(2 * np.pi * yaw) @ shapes
        shapes[:, :3] *= 1 + ring.size_variation * (2 * size[:, None, None] - 1)
    if row := item.row:
        places = (places + np.arange(row.count)[:, None, None] * row.step).reshape(-1, 3)
        shapes = np.tile(shapes, (row.count, 1, 1))
    return places, shapes


@dataclass(frozen=True)
class Actor:
    """An object with its model and its clip, as something that carries lights and cameras."""

    item: Object
    model: Model
    clip: Clip | None

    @cached_property
    def _placed(self) -> tuple[Array, Array]:
        return _copies(self.item)

    def has(self, copy: int, node: int) -> bool:
        return copy < self.item.copies and node < len(self.model.rig.parents)

    def moves(self, node: int) -> bool:
        keyed = {each for track in (self.clip.tracks if self.clip else ()) for each in track.nodes}
        while node >= 0 and node not in keyed:
            node = self.model.rig.parents[node]
        return node >= 0 or self.item.spin_degrees_per_second != 0

    def world_from_model(self, copy: int, time: float = 0.0) -> Array:
        places, shapes = self._placed
        (spin,) = _yaw(np.radians([self.item.spin_degrees_per_second * time]))
        return np.array(transforms.translation(places[copy]) @ spin @ shapes[copy])

    def world_from_node(self, copy: int, node: int, time: float | None) -> Array:
        """Without its scale, which a light or a camera does not take on. None is the rest pose."""
        pose = self.model.rig.pose(None if time is None else self.clip, time or 0.0)
        matrix: Array = self.world_from_model(copy, time or 0.0) @ pose[node]
        left, _, right = np.linalg.svd(matrix[:3, :3])
        matrix[:3, :3] = left @ right
        return matrix


class Pose(NamedTuple):
    """Where a group's copies and their nodes are at one time."""

    time: float
    local_from_model: Array  # of each copy, relative to its place
    nodes: Array


class Group:
    """Every copy of one model that plays one clip, and casts a shadow or does not."""

    def __init__(self, model: Model, clip: Clip | None, objects: Sequence[Object]) -> None:
        self.model, self.clip, self.rest_pose = model, clip, model.rig.pose()
        self.places, self.shapes = map(np.concatenate, zip(*map(_copies, objects), strict=True))
        self.casts = objects[0].casts_shadow
        counts = [item.copies for item in objects]
        self.tints = linear([item.color for item in objects]).repeat(counts, axis=0)
        self.winds = np.repeat([item.wind for item in objects], counts)
        self.spins = np.radians([item.spin_degrees_per_second for item in objects]).repeat(counts)
        # Converting handedness mirrors the coordinates but not the look, so it turns no face over.
        self._reversed = np.repeat(
            [(item.winding == "clockwise") != (item.handedness == "left") for item in objects],
            counts,
        )
        self.spinning = bool(self.spins.any())
        self.moving = (clip is not None) | (self.spins != 0) | (self.winds != 0)  # for each copy
        self.moves = bool(self.moving.any())

    @cached_property
    def model_hull(self) -> Array:
        return self.model.hull(self.clip)

    def pose(self, time: float) -> Pose:
        spun = _yaw(self.spins * time) @ self.shapes if self.spinning else self.shapes
        return Pose(
            time, spun, self.model.rig.pose(self.clip, time) if self.clip else self.rest_pose
        )

    def hull(self) -> Array:
        """Points whose convex hull holds every copy at every time."""
        points, is_spun = [], self.spins != 0
        for angle in np.linspace(0, 2 * np.pi, _TURNS if self.spinning else 1, endpoint=False):
            matrices = _yaw(angle * is_spun) @ self.shapes
            matrices[is_spun, :3:2] /= np.cos(np.pi / _TURNS)  # a polygon round each circle
            matrices[:, :3, 3] += self.places
            points.append(hulls.repeat(self.model_hull, matrices))
        hull = hulls.enclose(np.concatenate(points))
        if self.winds.any():
            sway = WIND_REACH * self.winds.max() * np.array([1, 0.2, 1])
            hull = hulls.enclose(hulls.padded(hull, sway))
        return hull

    def batches(self) -> Iterator["Batch"]:
        """One batch for each part, or two if some of its instances are mirrored."""
        pose = self.rest_pose
        flipped = (np.linalg.det(self.shapes) < 0) != self._reversed
        for part in () if self.model.is_hidden else self.model.parts:
            clockwise = flipped[:, None] != part.is_mirrored(pose)
            for winding in np.unique(clockwise):
                copies, nodes = np.nonzero(clockwise == winding)
                yield Batch(self, part, bool(winding), copies, nodes)


@dataclass(frozen=True, eq=False)
class Batch:
    """What one draw call draws. Instance i is the part's node `nodes[i]` in copy `copies[i]`."""

    group: Group
    part: Part
    clockwise: bool
    copies: Indices
    nodes: Indices

    @property
    def casts(self) -> bool:
        return self.group.casts and self.part.casts

    @property
    def triangle_count(self) -> int:
        return len(self.copies) * len(self.part.mesh.triangles)

    @property
    def rest_matrices(self) -> Array:
        """Each instance's, from its mesh to its object's place, with nothing animated."""
        nodes = self.part.model_from_mesh(self.group.rest_pose)[self.nodes]
        return np.asarray(self.group.shapes[self.copies] @ nodes)

    @property
    def world_from_mesh(self) -> Array:
        """Each instance's, at rest."""
        matrices = self.rest_matrices
        matrices[:, :3, 3] += self.group.places[self.copies]
        return matrices

    def instances(self, local_from_model: Array, pose: Array, origin: Array) -> Records:
        """INSTANCE records. Positions are relative to `origin`, which float32 needs far out."""
        rows = (
            local_from_model.take(self.copies, 0)
            @ self.part.model_from_mesh(pose).take(self.nodes, 0)
        )[:, :3]
        numbers, places = self._fixed[0].copy(), self._fixed[1]
        numbers[:, -1] = rows[:, 1, 3]
        rows[:, :, 3] += places - origin
        numbers[:, :12] = rows.reshape(-1, 12)
        return numbers.view(INSTANCE)[:, 0]

    @cached_property
    def _fixed(self) -> tuple[Records, Array]:
        """The numbers of its records that no pose changes, and each instance's place."""
        records, places = np.zeros(len(self.copies), INSTANCE), self.group.places[self.copies]
        records["tint"] = self.group.tints[self.copies]
        records["wind"][:, 0] = self.group.winds[self.copies]
        records["wind"][:, 1] = places @ (0.31, 0.0, 0.17) % (20 * np.pi)  # gusts travel across
        return records.view("f4").reshape(len(records), -1), places
