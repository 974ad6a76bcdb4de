"""How coarse a smooth-shaded mesh is.

Its shading turns away from the light smoothly, but its shadow does so a triangle at a time, which
shows as a sawtooth. So frame/surface.glsl lets the light end before the first such triangle.
"""

import numpy as np

from shadows.scene.model import Mesh, Records
from shadows.scene.solids import solid_signs
from shadows.scene.transforms import Array, lengths, unit

_MOST_SINE = 0.4  # past it, the normals describe some other shape than the triangles do
_MOST_TRIANGLES = 200_000  # of a mesh whose facets are large enough to be seen


def drawn_vertices(mesh: Mesh) -> Records:
    """Its vertices, with the `shape` that only the shaders need: how coarse, and how solid."""
    vertices = mesh.vertices.copy()
    vertices["shape"][:, 1] = solid_signs(mesh)
    if len(mesh.triangles) <= _MOST_TRIANGLES and vertices["normal"].any():
        vertices["shape"][:, 0] = np.minimum(_facet_sines(mesh), _MOST_SINE)
    return vertices


def _facet_sines(mesh: Mesh) -> Array:
    """For each vertex, the sine of the widest angle between its normal and a face's."""
    a, b, c = mesh.vertices["position"].astype(np.float64)[mesh.triangles.T]
    faces, normals = unit(np.cross(b - a, c - a)), unit(mesh.vertices["normal"])
    widest = np.zeros(len(normals))
    for corners in mesh.triangles.T:
        np.maximum.at(widest, corners, lengths(np.cross(faces, normals[corners])))
    return widest
