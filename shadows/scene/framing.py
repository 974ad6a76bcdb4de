"""Finds the main body of a model, so that one stray object does not decide how it is shown."""

from dataclasses import replace

import numpy as np

from shadows.scene import hulls
from shadows.scene.domes import sky_parts
from shadows.scene.model import Model
from shadows.scene.transforms import Array, apply, area_vectors, lengths

_MOST_TRIANGLES = 200_000  # that are looked at
_GAP = 2.0  # times the body's size, past which something is far from it
_SLIGHT = 0.1  # of the body's substance, under which something that is far is a stray


def triangles_of(model: Model) -> Array:
    """Triangles × corners × 3, at rest. A large model gives only a sample."""
    pose, parts = model.rig.pose(), model.parts
    stride = 1 + sum(len(p.mesh.triangles) * len(p.nodes) for p in parts) // _MOST_TRIANGLES
    each = []
    for part in parts:
        matrices, mesh = part.model_from_mesh(pose), part.mesh
        chosen = np.arange(0, len(matrices) * len(mesh.triangles), stride)
        nodes, triangles = np.divmod(chosen, len(mesh.triangles) or 1)
        corners = mesh.vertices["position"][mesh.triangles[triangles]]
        each.append(apply(matrices[nodes], corners))
    return np.concatenate(each)


def without_strays(model: Model, hull: Array) -> Array:
    """The model's `hull`; or if it has strays or a sky, the corners of a box round the rest."""
    if sky := sky_parts(model):
        model = replace(model, parts=[part for part in model.parts if part not in sky])
        hull = model.hull()
    if any(part.skin for part in model.parts):  # whose vertices are not where they are drawn
        return hull
    triangles = body = triangles_of(model)
    while len(kept := _without_one_stray(body)) < len(body):
        body = kept
    return hull if body is triangles else hulls.box(body.reshape(-1, 3))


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
