"""Finds the bulbs, globes and lenses that shut a model's own lights in, and lets the light out.

A glTF's lights throw no shadows where it is made, so its maker puts them inside opaque meshes.
A shade or a cage leaves a way out, and keeps its shadow.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shadows.scene import hulls
from shadows.scene.animation import Indices
from shadows.scene.bvh import Bvh
from shadows.scene.clearance import fitted_radius
from shadows.scene.framing import Body
from shadows.scene.geometry import Mask
from shadows.scene.light import Light, Spot
from shadows.scene.model import Mesh, Model, Part
from shadows.scene.transforms import Array, apply, spiral_directions, triple, unit

_REACH = 0.5  # metres from the light; less in a small model, and more for what glows in a large one
_PLAIN_REACH = 0.25  # for a lens, and for a bulb that does not glow, which might be a cupboard
_SHUT_FRACTION = 0.9  # of the light's rays; a bulb may be open at its neck
_DARKEST_GLOW = 25  # in an emission map, of 255
_RISE = 1e-3  # off a spot's plane, of the rays that feel for room round it
_STEP_OFF = 0.25  # of a spot's radius, from a surface that cuts through its disc
_WAYS = spiral_directions(256)
_BULB_NOTE = "a mesh shuts one of its lights in, so that is taken as a bulb with no shadow"
_LENS_NOTE = "a surface covers one of its spots, so the spot is moved in front of it"


class _Near(NamedTuple):
    """The triangles round a light."""

    corners: Array  # relative to it
    glows: Mask
    parts: Indices
    copies: Indices  # which of the part's nodes
    triangles: Indices


def with_lights_let_out(model: Model) -> Model:
    """Each bulb becomes a part that does not cast, and each spot fits in front of its lens."""
    if not (lamps := [light for light in model.lights if light.place]):
        return model
    diagonal = math.hypot(*np.ptp(Body(model).without_strays(model.hull()), axis=0))
    reach = min(max(_REACH, diagonal / 50), diagonal / 4)
    found, moved = [np.zeros((3, 0), int)], {}
    for lamp, pieces in zip(lamps, _surroundings(model, lamps, reach), strict=True):
        if not pieces:
            continue
        near = _Near(*map(np.concatenate, zip(*pieces, strict=True)))
        if isinstance(lamp, Spot):
            moved[id(lamp)] = _in_front_of_its_lens(lamp, near, reach)
        else:
            found.append(np.array([near.parts, near.copies, near.triangles])[:, _bulb(near, reach)])
    lights = [moved.get(id(light), light) for light in model.lights]
    marked = np.hstack(found)
    has_moved = any(new.place != old.place for new, old in zip(lights, model.lights, strict=True))
    notes = [_BULB_NOTE] * (marked.size > 0) + [_LENS_NOTE] * has_moved
    return replace(model, parts=_split(model, *marked), lights=lights, notes=[*model.notes, *notes])


def _split(model: Model, owners: Indices, copies: Indices, triangles: Indices) -> list[Part]:
    parts = []
    for number, part in enumerate(model.parts):
        # Its other nodes keep their shadows: one cube may serve as a bulb and as the walls.
        own, nodes = owners == number, np.array(part.nodes)
        if len(others := np.delete(nodes, copies[own])):
            parts.append(replace(part, nodes=others.tolist()))
        if own.any():
            is_bulb = np.isin(np.arange(len(part.mesh.triangles)), triangles[own])
            lit = replace(part, nodes=nodes[np.unique(copies[own])].tolist())
            parts += lit.casting_without(is_bulb)
    return parts


def _surroundings(model: Model, lamps: Sequence[Light], reach: float) -> list[list[_Near]]:
    """For each lamp, the opaque casters within `reach` of it, at rest."""
    pose, places = model.rig.pose(), np.array([lamp.place for lamp in lamps])
    each: list[list[_Near]] = [[] for _ in lamps]
    for number, part in enumerate(model.parts):
        mesh, matrices = part.mesh, part.model_from_mesh(pose)
        if not (part.casts and mesh.material.is_opaque):
            continue
        boxes = apply(matrices, hulls.box(mesh.hull))[:, None]
        gaps = np.maximum(boxes.min(axis=2) - places, places - boxes.max(axis=2)).max(axis=2)
        for copy, lamp in np.argwhere(gaps <= reach):
            points = apply(matrices[copy], mesh.vertices["position"]) - places[lamp]
            outcodes = np.packbits(np.hstack([points > reach, points < -reach]), axis=1)[:, 0]
            own = np.flatnonzero(np.bitwise_and.reduce(outcodes[mesh.triangles.T]) == 0)
            names = np.full_like(own, number), np.full_like(own, copy), own
            each[lamp].append(_Near(points[mesh.triangles[own]], _glows(mesh, own), *names))
    return each


def _glows(mesh: Mesh, triangles: Indices) -> Mask:
    material = mesh.material
    if not (any(material.emission) and material.emission_map):
        return np.full(len(triangles), any(material.emission) or material.unlit)
    pixels = material.emission_map.pixels
    u, v = mesh.vertices["uv"][mesh.triangles[triangles]].mean(axis=1).T
    rows, columns = (np.array([v, u]).T * pixels.shape[:2] % pixels.shape[:2]).astype(int).T
    return np.asarray(pixels[rows, columns, :3].max(axis=1) > _DARKEST_GLOW)


def _bulb(near: _Near, reach: float) -> Mask:
    """Peels layers off from within, such as a bulb and then its globe, until the light is out."""
    corners, glows, parts, *_ = near
    nearest = np.maximum(corners.min(axis=1), -corners.max(axis=1)).max(axis=1)
    farthest, found = np.abs(corners).max(axis=(1, 2)), np.zeros(len(corners), bool)
    plain_reach = min(reach / 2, _PLAIN_REACH)
    while len(left := np.flatnonzero(~found)):
        hits, gaps = _first_hits(corners[left], _WAYS, reach)
        hits = left[hits]
        if np.count_nonzero(glows[hits] | (gaps < _REACH)) < _SHUT_FRACTION * len(_WAYS):
            break
        if glows[hits].any():
            hits, gaps, may = hits[glows[hits]], gaps[glows[hits]], glows & (farthest < 2 * reach)
        elif np.count_nonzero(gaps < plain_reach) == len(_WAYS):
            may = farthest < 2 * plain_reach
        else:
            break
        layer = may & ~found & np.isin(parts, parts[hits]) & (nearest < 1.2 * gaps.max())
        if not layer.any():
            break
        found |= layer
    return found


def _in_front_of_its_lens(spot: Spot, near: _Near, reach: float) -> Spot:
    """It steps through what stops all of its beam: a lens, or the ceiling that it is sunk in."""
    aim, gone = spot.forward, 0.0
    beam = _WAYS[_WAYS @ aim > math.cos(math.radians(spot.cone_degrees / 4))]
    reach = min(reach / 2, _PLAIN_REACH)
    while len(near.corners):
        hits, gaps = _first_hits(near.corners - gone * aim, np.vstack([aim, beam]), 2 * reach)
        if len(hits) <= len(beam) or gone + gaps[0] > (reach if near.glows[hits[0]] else reach / 5):
            break
        gone += gaps[0] + reach / 250
    step = _STEP_OFF * spot.radius
    room = _room(near.corners - gone * aim, aim, spot.radius)
    if room < step / 4:  # it is tilted, in a ceiling
        gone += step
        room = _room(near.corners - gone * aim, aim, spot.radius)
    position, radius = triple(spot.position + gone * aim), fitted_radius(spot.radius, room)
    return spot.model_copy(update={"position": position, "radius": radius})


def _room(corners: Array, aim: Array, radius: float) -> float:
    """Round a disc at the origin. What is behind it, as a downlight's ceiling is, takes none."""
    if not len(corners):
        return math.inf
    ways = unit(_WAYS - np.minimum(_WAYS @ aim - _RISE, 0)[:, None] * aim)
    _, gaps = _first_hits(corners - _RISE * radius * aim, ways, 2 * radius)
    return float(gaps.min(initial=math.inf))


def _first_hits(corners: Array, ways: Array, reach: float) -> tuple[Indices, Array]:
    """The triangle and the distance, for each ray from the origin that meets one."""
    points = corners.reshape(-1, 3).astype("f4")
    tree = Bvh([(points, np.arange(len(points), dtype="i4").reshape(-1, 3))])
    hits = tree.run(np.zeros_like(ways, "f4"), ways.astype("f4"), np.full(len(ways), reach, "f4"))
    met = hits["primID"] >= 0
    return hits["primID"][met], hits["tfar"][met]
