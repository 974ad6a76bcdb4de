"""How coarse a smooth-shaded mesh is.

Its shading turns away from the light smoothly, but its shadow does so a triangle at a time, which
shows as a sawtooth. So frame/surface.glsl lets the light end before the first such triangle.
"""

import numpy as np

from shadows.scene.model import Mesh, Records
from shadows.scene.transforms import lengths, unit

_MOST_SINE = 0.4  # past it, the normals describe some other shape than the triangles do
_MOST_TRIANGLES = 200_000  # of a mesh whose facets are large enough to be seen


def with_facets(mesh: Mesh) -> Records:
    """Its vertices, each with the sine of the widest angle between its normal and a face's."""
    if len(mesh.triangles) > _MOST_TRIANGLES or not mesh.vertices["normal"].any():
        return mesh.vertices
    vertices = mesh.vertices.copy()
    a, b, c = vertices["position"].astype(np.float64)[mesh.triangles.T]
    faces, normals = unit(np.cross(b - a, c - a)), unit(vertices["normal"])
    widest = np.zeros(len(vertices))
    for corners in mesh.triangles.T:
        np.maximum.at(widest, corners, lengths(np.cross(faces, normals[corners])))
    vertices["facet"] = np.minimum(widest, _MOST_SINE)
    return vertices
