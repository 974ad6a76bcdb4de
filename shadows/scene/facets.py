"""How coarse a smooth-shaded mesh is.

Its shading turns away from the light smoothly, but its shadow does so a triangle at a time, which
shows as a sawtooth. So frame/surface.glsl lets the light end before the first such triangle.

A card is a sheet whose normals describe something else, as those of grass describe the lawn.
"""

import numpy as np
from numpy.typing import NDArray

from shadows.scene.model import Mesh, Records
from shadows.scene.solids import pieces, solid_signs
from shadows.scene.transforms import Array, area_vectors, unit

_MOST_SINE = 0.4  # past it, the normals describe some other shape than the triangles do
_CARD = 0.75  # in place of the sine; see frame/packing.glsl
_MOST_CARD_COSINE = 0.35  # the mean, between its normals and its faces; a smooth cube's is 0.58
_MOST_TRIANGLES = 200_000  # of a mesh whose facets are large enough to be seen


def drawn_vertices(mesh: Mesh) -> Records:
    """Its vertices, with the `shape` that only the shaders need: how coarse, and how solid."""
    vertices = mesh.vertices.copy()
    vertices["shape"][:, 1] = solid_signs(mesh)
    if _has_facets(mesh):
        cosines, widest = _cosines(mesh), np.zeros(len(vertices))
        np.maximum.at(widest, mesh.triangles.T.ravel(), np.sqrt(1 - cosines.ravel() ** 2))
        vertices["shape"][:, 0] = np.where(_cards(mesh, cosines), _CARD, widest.clip(0, _MOST_SINE))
    return vertices


def card_vertices(mesh: Mesh) -> NDArray[np.bool_]:
    """For each vertex, whether its piece is a card."""
    return _cards(mesh, _cosines(mesh)) if _has_facets(mesh) else np.zeros(len(mesh.vertices), bool)


def _has_facets(mesh: Mesh) -> bool:
    return len(mesh.triangles) <= _MOST_TRIANGLES and bool(mesh.vertices["normal"].any())


def _cosines(mesh: Mesh) -> Array:
    """3 × triangles: between each corner's normal and its face's; 1 where either is missing."""
    corners = mesh.vertices["position"].astype(np.float64)[mesh.triangles]
    faces, normals = unit(area_vectors(corners)), unit(mesh.vertices["normal"])[mesh.triangles.T]
    is_known = faces.any(axis=1) & normals.any(axis=2)
    return np.where(is_known, np.abs((faces * normals).sum(axis=2)).clip(0, 1), 1)


def _cards(mesh: Mesh, cosines: Array) -> NDArray[np.bool_]:
    if mesh.material.is_glass or cosines.min(initial=1) > _MOST_CARD_COSINE:
        return np.zeros(len(mesh.vertices), bool)
    found = pieces(mesh)
    owners, count = found.of_vertex[mesh.triangles[:, 0]], len(found.volumes)
    excess = np.bincount(owners, cosines.mean(axis=0) - _MOST_CARD_COSINE, count)
    return np.asarray(((excess < 0) & ~found.is_solid)[found.of_vertex])
