"""Finds a model's own sky: a dome or a box round the rest, which would hide the sun."""

from dataclasses import replace

import numpy as np

from shadows.scene.geometry import Mask
from shadows.scene.hulls import BOX_TRIANGLES
from shadows.scene.model import Model, Part
from shadows.scene.transforms import Array, apply, area_vectors

_LEAST_WIDTH = 0.9  # of the whole model's, for each part of the sky
_LEAST_HEADROOM = 10.0  # metres over all the rest, and its height again; a room has less
_ROUNDNESS = 0.05  # of an ellipsoid's equation, by which a vertex may miss it


def with_sky_marked(model: Model) -> Model:
    """Its sky casts no shadow, takes none, and is seen from within alone."""
    if not (sky := sky_parts(model)):
        return model
    pose = model.rig.pose()
    middle = _box([part.hull(pose) for part in sky]).mean(axis=0)
    parts = [_as_sky(part, pose, middle) if part in sky else part for part in model.parts]
    note = "a wide shell stands round the rest of it, so that is taken as a sky with no shadow"
    return replace(model, parts=parts, notes=[*model.notes, note])


def sky_parts(model: Model) -> list[Part]:
    """They glow; or they are pictures that face inward, in a model with no light of its own."""
    single = [part for part in model.parts if len(part.nodes) == 1]
    shells = [p for p in single if _glows(p) or (p.mesh.material.texture and not model.lights)]
    if not shells or len(model.parts) == 1:
        return []
    pose = model.rig.pose()
    boxes = {part: _box([part.hull(pose)]) for part in model.parts}
    whole = _box(list(boxes.values()))
    least, middle = _LEAST_WIDTH * np.ptp(whole, axis=0).max(), whole.mean(axis=0)
    shells = [p for p in shells if np.ptp(boxes[p], axis=0).max() > least and _is_round(p)]
    if glowing := list(filter(_glows, shells)):
        return glowing if _headroom(glowing, boxes) else []
    return _painted([p for p in shells if not _faces_away(p, pose, middle).any()], boxes)


def _painted(shells: list[Part], boxes: dict[Part, Array]) -> list[Part]:
    """Less any ground. A box that things stand in is a room, perhaps in centimetres."""
    if not (room := _headroom(shells, boxes)):
        return []
    floor = min(box[0, 1] for part, box in boxes.items() if part not in shells)
    sky = [part for part in shells if abs(boxes[part][1, 1] - floor) > room]
    is_box = all(len(part.mesh.triangles) <= BOX_TRIANGLES for part in sky)
    return [] if is_box and min(boxes[part][0, 1] for part in sky) > floor - room else sky


def _headroom(sky: list[Part], boxes: dict[Part, Array]) -> float:
    """What a sky must have over the other parts; or 0 if these do not stand so far round them."""
    if not 0 < len(sky) < len(boxes):
        return 0.0
    outer = _box([boxes[part] for part in sky])
    low, high = _box([box for part, box in boxes.items() if part not in sky])
    middle, room = (low + high) / 2, float(_LEAST_HEADROOM + (high - low)[1])
    is_within = (outer[0] < middle)[::2].all() and (middle < outer[1])[::2].all()
    return room if is_within and outer[1, 1] - high[1] > room else 0.0


def _glows(part: Part) -> bool:
    return part.mesh.material.unlit or any(part.mesh.material.emission)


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


def _faces_away(part: Part, pose: Array, point: Array) -> Mask:
    """For each triangle."""
    mesh, (matrix,) = part.mesh, part.model_from_mesh(pose)
    corners = apply(matrix, mesh.vertices["position"])[mesh.triangles]
    toward = np.vecdot(area_vectors(corners), point - corners[:, 0]) * np.linalg.det(matrix)
    return np.asarray(toward < -1e-6 * np.abs(toward).max())  # those at a pole may have no area


def _as_sky(part: Part, pose: Array, middle: Array) -> Part:
    mesh, is_away = part.mesh, _faces_away(part, pose, middle)
    unlit = mesh.material.unlit or not _glows(part)
    triangles = np.where(is_away[:, None], mesh.triangles[:, ::-1], mesh.triangles)
    material = replace(mesh.material, double_sided=False, unlit=unlit)
    return replace(part, mesh=replace(mesh, triangles=triangles, material=material), casts=False)
