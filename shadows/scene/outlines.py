"""Finds the outline shells of toon models, which must cast no shadow.

Such a shell is a one-sided copy of a surface, a little larger and inside out. An inside-out room
looks the same from without, but no other surface lines its walls. An inside-out crate may hold a
box, but with room to spare, and it is not drawn in ink.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from shadows.scene import transforms
from shadows.scene.animation import Indices
from shadows.scene.model import Mesh, Model, Part
from shadows.scene.solids import pieces
from shadows.scene.transforms import Array

_SAMPLES = 64  # triangles of each piece
_WIDEST_GAP, _WIDEST_INKED_GAP = 0.025, 0.15  # of a shell's size
_LIGHTEST_INK = 0.03  # linear
_LINED_FRACTION = 0.7  # of its triangles, at least
_LEAST_BULK = 1e-3  # volume over area to the power of 1.5; a sphere has 0.09 and a sheet none


class _Faces(NamedTuple):
    centres: Array
    areas: Array  # vectors, along the front's normal


def with_outlines_marked(model: Model) -> Model:
    """Each shell becomes a part that does not cast."""
    suspects = {part: _inside_out(part) for part in model.parts}
    if not any(suspects.values()):
        return model
    pose = model.rig.pose()
    faces = {part: _faces(part, pose) for part in model.parts}
    parts, lining = [], _lining(faces, suspects)
    tree = scipy.spatial.KDTree(lining.centres)
    for part, own in suspects.items():
        mesh, is_shell = part.mesh, np.zeros(len(part.mesh.triangles), bool)
        for triangles in own if len(lining.centres) else ():
            shell = _Faces(*(a[triangles] for a in faces[part]))
            gap = _WIDEST_INKED_GAP if _is_ink(mesh, triangles) else _WIDEST_GAP
            is_shell[triangles] = _is_lined(shell, lining, tree, gap)
        parts += part.casting_without(is_shell)
    note = "an inside-out shell closely wraps it, so that is taken as a toon outline with no shadow"
    return replace(
        model, parts=parts, notes=[*model.notes, *[note] * any(not p.casts for p in parts)]
    )


def _is_ink(mesh: Mesh, triangles: Indices) -> bool:
    """Whether they are unlit or nearly black."""
    colors = mesh.vertices["color"][mesh.triangles[triangles], :3] * mesh.material.color[:3]
    return mesh.material.unlit or bool(colors.max() < _LIGHTEST_INK)


def _inside_out(part: Part) -> list[Indices]:
    """The triangles of each such piece."""
    if part.mesh.material.double_sided:
        return []
    of_vertex, _, volumes, _ = pieces(part.mesh)
    if volumes.min() >= 0:
        return []
    of_triangle = of_vertex[part.mesh.triangles[:, 0]]
    corners = part.mesh.vertices["position"].astype(np.float64)[part.mesh.triangles]
    areas = np.bincount(
        of_triangle, transforms.lengths(transforms.area_vectors(corners)), len(volumes)
    )
    chosen = np.flatnonzero((volumes < -_LEAST_BULK * areas**1.5)[of_triangle])
    chosen = chosen[np.argsort(of_triangle[chosen], kind="stable")]
    return np.split(chosen, np.flatnonzero(np.diff(of_triangle[chosen])) + 1) if len(chosen) else []


def _faces(part: Part, pose: Array) -> _Faces:
    """At the first node that shows it. A skin stands as it was bound."""
    matrix = part.model_from_mesh(pose)[0]
    corners = transforms.apply(matrix, part.mesh.vertices["position"])[part.mesh.triangles]
    outward = transforms.area_vectors(corners) * np.sign(np.linalg.det(matrix))
    return _Faces(corners.mean(axis=1), outward)


def _lining(faces: dict[Part, _Faces], suspects: dict[Part, list[Indices]]) -> _Faces:
    """All the triangles that are not inside out."""
    rest = [
        [np.delete(a, np.concatenate([[], *suspects[part]]).astype(int), axis=0) for a in own]
        for part, own in faces.items()
    ]
    return _Faces(*map(np.concatenate, zip(*rest, strict=True)))


def _is_lined(
    shell: _Faces, lining: _Faces, tree: "scipy.spatial.KDTree", widest_gap: float
) -> bool:
    """Whether most of its triangles look at the front of another, close by."""
    size = float(transforms.lengths(np.ptp(shell.centres, axis=0)[None])[0])
    centres, areas = (a[:: -(-len(a) // _SAMPLES)] for a in shell)
    gaps, nearest = tree.query(centres)
    normals = transforms.unit(areas)
    opposed = (normals * transforms.unit(lining.areas[nearest])).sum(axis=1) < -0.5
    ahead = (normals * (lining.centres[nearest] - centres)).sum(axis=1) >= 0
    return bool((opposed & ahead & (gaps < widest_gap * size)).mean() >= _LINED_FRACTION)
