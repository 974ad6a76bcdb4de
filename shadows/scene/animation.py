"""Node trees and the clips that move them, as glTF defines both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from shadows.limits import MAX_NODE_DEPTH
from shadows.scene.transforms import Array, compose, unit

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Track:
    """One property of several nodes, keyed at the same times."""

    path: str  # translation, rotation, scale or weights
    interpolation: str  # STEP, LINEAR or CUBICSPLINE
    nodes: Indices
    times: Array
    values: Array  # keys × nodes × components; a cubic key is three rows: in, value, out

    def sample(self, time: float) -> Array:
        last = len(self.times) - 1
        key = min(max(int(np.searchsorted(self.times, time, side="right")) - 1, 0), last)
        following = min(key + 1, last)
        span = float(self.times[following] - self.times[key])
        t = max(time - float(self.times[key]), 0.0) / span if span > 0 else 0.0
        if self.interpolation == "STEP":
            value = self.values[key]
        elif self.interpolation == "CUBICSPLINE":
            _, start, leaving = self.values[3 * key : 3 * key + 3]
            arriving, end, _ = self.values[3 * following : 3 * following + 3]
            ease = t * t * (3 - 2 * t)
            tangents = span * t * (1 - t) * ((1 - t) * leaving - t * arriving)
            value = (1 - ease) * start + ease * end + tangents
        elif self.path == "rotation":
            start, end, angle = (each[key] for each in self._arcs)
            value = (
                np.sin((1 - t) * angle) * start + np.sin(t * angle) * end
            )  # `compose` normalises
        else:
            value = (1 - t) * self.values[key] + t * self.values[following]
        return np.asarray(value)

    @cached_property
    def control_points(self) -> Array:
        """Points × keys × nodes × components. From each key to the next, it stays in their hull."""
        following = np.minimum(np.arange(len(self.times)) + 1, len(self.times) - 1)
        if self.interpolation != "CUBICSPLINE":
            return np.array([self.values, self.values[following]])
        arriving, values, leaving = (self.values[row::3] for row in range(3))
        third = (self.times[following] - self.times)[:, None, None] / 3
        ends = values[following]
        return np.array(
            [values, values + third * leaving, ends - third * arriving[following], ends]
        )

    def travelled(self, times: Array, side: Literal["left", "right"] = "right") -> Array:
        """Times × nodes: at least as far as it has moved by then, or has turned in radians.

        The `left` side of a time does not yet count a step that is taken at it.
        """
        keys = np.maximum(np.searchsorted(self.times, times, side) - 1, 0)
        spans = np.diff(self.times, append=self.times[-1])[keys]
        shares = ((times - self.times[keys]) / np.where(spans > 0, spans, np.inf)).clip(0, 1)
        legs = self._legs
        under_way = legs[keys] * shares[:, None] * (self.interpolation != "STEP")
        return np.asarray((legs.cumsum(axis=0) - legs)[keys] + under_way)

    @cached_property
    def _arcs(self) -> tuple[Array, Array, Array]:
        """From each key to the next, the shorter way round: unit quaternions, and their angle."""
        starts, ends = unit(self.control_points)
        cosine = (starts * ends).sum(axis=-1, keepdims=True)
        return (
            starts,
            np.where(cosine < 0, -ends, ends),
            np.arccos(np.minimum(abs(cosine), 1 - 1e-12)),
        )

    @cached_property
    def _legs(self) -> Array:
        """Keys × nodes: its greatest speed on the way to the next key, times the time it takes."""
        points = self.control_points
        if self.path == "rotation" and self.interpolation != "CUBICSPLINE":
            return 2 * self._arcs[2][..., 0]
        legs: Array = (len(points) - 1) * np.linalg.norm(np.diff(points, axis=0), axis=-1).max(0)
        if self.path == "rotation":  # the shorter a quaternion gets, the faster its rotation turns
            shortest = (points * unit(points.sum(axis=0))).sum(axis=-1).min(axis=0)
            return np.asarray(2 * legs / np.maximum(shortest, 1e-6))
        return legs


@dataclass(frozen=True, eq=False)
class Clip:
    """One animation of a model. It loops."""

    tracks: Sequence[Track]
    weights: Mapping[int, Track] = field(default_factory=dict)  # of morph targets, by node

    @cached_property
    def duration(self) -> float:
        tracks = (*self.tracks, *self.weights.values())
        return max((float(track.times[-1]) for track in tracks), default=0.0)

    def looped(self, time: float) -> float:
        return (
            time % self.duration if self.duration > 0 and not 0 <= time <= self.duration else time
        )


class Rig:
    """A forest of nodes, each with a translation, rotation and scale, or a fixed matrix."""

    def __init__(self, parents: Sequence[int]) -> None:
        """`parents` holds -1 for a root. All nodes start at the identity."""
        count = len(parents)
        self.parents = np.array(parents, dtype=np.intp)
        self.rest = {
            "translation": np.zeros((count, 3)),
            "rotation": np.tile([0.0, 0.0, 0.0, 1.0], (count, 1)),
            "scale": np.ones((count, 3)),
        }
        self.matrices = np.tile(np.eye(4), (count, 1, 1))
        self.generations = self._generations()

    def pose(self, clip: Clip | None = None, time: float = 0.0) -> Array:
        """model_from_node for every node. Clips loop."""
        state = {path: values.copy() for path, values in self.rest.items()}
        if clip:
            time = clip.looped(time)
            for track in clip.tracks:
                state[track.path][track.nodes] = track.sample(time)
        pose = self.matrices @ compose(state["translation"], state["rotation"], state["scale"])
        for nodes in self.generations[1:]:
            pose[nodes] = pose.take(self.parents[nodes], axis=0) @ pose.take(nodes, axis=0)
        return pose

    def with_descendants(self, roots: Sequence[int]) -> NDArray[np.bool_]:
        """For each node, whether it is one of these or lies under one."""
        chosen = np.zeros(len(self.parents), bool)
        chosen[list(roots)] = True
        for nodes in self.generations[1:]:
            chosen[nodes] |= chosen[self.parents[nodes]]
        return chosen

    def _generations(self) -> list[Indices]:
        """The roots, their children, and so on."""
        generations: list[Indices] = []
        nodes = np.flatnonzero(self.parents < 0)
        while len(nodes):
            if len(generations) == MAX_NODE_DEPTH:
                raise ValueError(f"nodes: the tree is deeper than the limit of {MAX_NODE_DEPTH}")
            generations.append(nodes)
            nodes = np.flatnonzero(np.isin(self.parents, nodes))
        if sum(map(len, generations)) < len(self.parents):
            raise ValueError("nodes: the tree has a cycle, in which a node is its own ancestor")
        return generations
