"""Finds a model's own sky: a dome or a box that glows round the rest, and would hide the sun."""

from dataclasses import replace

import numpy as np

from shadows.scene.model import Model, Part
from shadows.scene.transforms import Array, apply, area_vectors

_LEAST_WIDTH = 0.9  # of the whole model's, for each part of the sky
_LEAST_HEADROOM = 10.0  # metres over all the rest, and its height again; a room has less
_ROUNDNESS = 0.05  # of an ellipsoid's equation, by which a vertex may miss it


def with_sky_marked(model: Model) -> Model:
    """Its sky casts no shadow, and is seen from within alone."""
    if not (sky := sky_parts(model)):
        return model
    pose = model.rig.pose()
    middle = _box([part.hull(pose) for part in sky]).mean(axis=0)
    parts = [_facing(part, pose, middle) if part in sky else part for part in model.parts]
    note = "a glowing shell stands round the rest of it, so that is taken as a sky with no shadow"
    return replace(model, parts=parts, notes=[*model.notes, note])


def sky_parts(model: Model) -> list[Part]:
    single = [part for part in model.parts if len(part.nodes) == 1]
    glowing = [p for p in single if p.mesh.material.unlit or any(p.mesh.material.emission)]
    if not glowing:
        return []
    pose = model.rig.pose()
    hulls = {part: part.hull(pose) for part in model.parts}
    least = _LEAST_WIDTH * np.ptp(_box(list(hulls.values())), axis=0).max()
    sky = [p for p in glowing if np.ptp(hulls[p], axis=0).max() > least and _is_round(p)]
    if not 0 < len(sky) < len(hulls):
        return []
    outer = _box([hulls[part] for part in sky])
    low, high = _box([hull for part, hull in hulls.items() if part not in sky])
    middle = (low + high) / 2
    is_within = (outer[0] < middle)[::2].all() and (middle < outer[1])[::2].all()
    return sky if is_within and outer[1, 1] - high[1] > _LEAST_HEADROOM + (high - low)[1] else []


def _box(hulls: list[Array]) -> Array:
    points = np.concatenate(hulls)
    return np.array([points.min(axis=0), points.max(axis=0)])


def _is_round(part: Part) -> bool:
    """Whether its vertices lie on one ellipsoid, as a dome's do, and the corners of a box."""
    points = part.mesh.vertices["position"].astype(float)
    points = (points - points.mean(axis=0)) / (np.ptp(points) or 1)
    terms = np.hstack([points**2, points])
    factors = np.linalg.lstsq(terms, np.ones(len(terms)))[0]
    is_convex = factors[:3].min() > -_ROUNDNESS
    return bool(is_convex and np.abs(terms @ factors - 1).max() < _ROUNDNESS)


def _facing(part: Part, pose: Array, point: Array) -> Part:
    mesh, (matrix,) = part.mesh, part.model_from_mesh(pose)
    corners = apply(matrix, mesh.vertices["position"])[mesh.triangles]
    is_away = np.vecdot(area_vectors(corners), point - corners[:, 0]) * np.linalg.det(matrix) < 0
    triangles = np.where(is_away[:, None], mesh.triangles[:, ::-1], mesh.triangles)
    material = replace(mesh.material, double_sided=False)
    return replace(part, mesh=replace(mesh, triangles=triangles, material=material), casts=False)
