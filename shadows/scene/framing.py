"""Finds the main body of a model, so that no stray object or wide ground decides its framing."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from shadows.scene import hulls
from shadows.scene.domes import sky_parts
from shadows.scene.model import Model
from shadows.scene.transforms import Array, apply, area_vectors, lengths

_MOST_TRIANGLES = 200_000  # that are looked at
_GAP = 2.0  # times the body's size, past which something is far from it
_SLIGHT = 0.1  # of the body's substance, under which something that is far is a stray
_WIDE = 2.0  # times the size of what stands on it, past which a ground is not framed
_THIN = 0.05  # of its width, that a ground is thick at most


def triangles_of(model: Model) -> Array:
    """Triangles × corners × 3, at rest. A large model gives only a sample, and its plain boxes."""
    pose, parts = model.rig.pose(), model.parts
    stride = 1 + sum(len(p.mesh.triangles) * len(p.nodes) for p in parts) // _MOST_TRIANGLES
    each = []
    for part in parts:
        matrices, mesh = part.model_from_mesh(pose), part.mesh
        count = len(matrices) * len(mesh.triangles)
        chosen = np.arange(0, count, stride if count > hulls.BOX_TRIANGLES else 1)
        nodes, triangles = np.divmod(chosen, len(mesh.triangles) or 1)
        corners = mesh.vertices["position"][mesh.triangles[triangles]]
        each.append(apply(matrices[nodes], corners))
    return np.concatenate(each)


class Body:
    """A model without its sky. Both ways to frame it look at one sample of its triangles."""

    def __init__(self, model: Model) -> None:
        self._model, self._sky = model, sky_parts(model)
        self._rest = replace(model, parts=[part for part in model.parts if part not in self._sky])

    @cached_property
    def _triangles(self) -> Array:
        return triangles_of(self._rest)

    def without_strays(self, hull: Array) -> Array:
        """The model's `hull`; or if it has strays or a sky, the corners of a box round the rest."""
        if self._sky:
            hull = self._rest.hull()
        if _is_skinned(self._rest):
            return hull
        body = self._triangles
        while len(kept := _without_one_stray(body)) < len(body):
            body = kept
        return hull if body is self._triangles else hulls.box(body.reshape(-1, 3))

    def subject_on_ground(self, turn: Array) -> Array | None:
        """If it has a wide, flat ground once it is turned upright: a box round what stands on that.

        The box reaches down to the ground's underside. What moves may need all of its ground.
        """
        if self._model.clips or _is_skinned(self._model):
            return None
        return _on_a_wide_ground(apply(turn, self._triangles.reshape(-1, 3)).reshape(-1, 3, 3))


def _is_skinned(model: Model) -> bool:
    """Then its vertices are not where they are drawn."""
    return any(part.skin for part in model.parts)


def _on_a_wide_ground(triangles: Array) -> Array | None:
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    size = float((high - low).max())
    is_on_rim = (np.minimum(triangles - low, high - triangles)[..., ::2] <= size / 100).any(axis=2)
    heights, rim = triangles[..., 1], triangles[is_on_rim, 1]
    off_ground = np.minimum(np.abs(heights - low[1]), np.abs(heights - rim.max()))  # or off a slab
    things = triangles[off_ground.max(axis=1) > 1e-6 * size].reshape(-1, 3)
    is_ground = rim.max() < min(high[1], low[1] + _THIN * size)
    if not (is_ground and len(things) and _WIDE * np.ptp(things, axis=0).max() < size):
        return None
    return hulls.box(np.vstack([things, (things[0, 0], low[1], things[0, 2])]))


def _without_one_stray(triangles: Array) -> Array:
    lows, highs = triangles.min(axis=1), triangles.max(axis=1)
    for axis in range(3 * (len(triangles) > 1)):
        order = np.argsort(lows[:, axis])
        gaps = lows[order[1:], axis] - np.maximum.accumulate(highs[order[:-1], axis])
        sides = np.split(triangles[order], [gaps.argmax() + 1])
        stray, body = sorted(sides, key=_substance)
        size = np.ptp(body.reshape(-1, 3), axis=0).max()
        if gaps.max() > _GAP * size and _substance(stray) < _SLIGHT * _substance(body):
            return body
    return triangles


def _substance(triangles: Array) -> float:
    """Area and detail count alike."""
    return float(np.sqrt(2 * lengths(area_vectors(triangles)).sum() * len(triangles)))
