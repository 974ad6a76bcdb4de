"""Turns the polygon lists of OBJ, PLY and STL into a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadows.scene.animation import Indices, Rig
from shadows.scene.model import (
    Material,
    Mesh,
    Model,
    Part,
    check_triangle_count,
    linear,
    make_vertices,
)

# These formats do not say which side of a face is outside, so both are drawn.
PLAIN = Material(color=(0.6, 0.6, 0.6, 1.0), double_sided=True)


@dataclass(frozen=True)
class Polygons:
    """Faces of any number of sides, as OBJ, PLY and STL give them."""

    positions: NDArray[Any]
    corners: Indices  # the vertices of each polygon in turn
    sides: Indices  # how many corners each polygon has
    material: Material = PLAIN
    normals: NDArray[Any] | None = None
    uv: NDArray[Any] | None = None  # v runs up the texture
    vertex_colors: NDArray[Any] | None = None  # sRGB
    face_colors: NDArray[Any] | None = None


def as_model(meshes: Sequence[Polygons], notes: Sequence[str] = ()) -> Model:
    """One node for each mesh. It holds the mesh's centre, which float32 vertices might lose."""
    meshes = [mesh for mesh in meshes if (mesh.sides > 2).any()]
    check_triangle_count(sum(len(mesh.corners) - 2 * len(mesh.sides) for mesh in meshes))
    rig = Rig([-1] * len(meshes))
    parts = []
    for node, mesh in enumerate(meshes):
        centre = rig.rest["translation"][node] = np.round(np.nan_to_num(mesh.positions[0]), -2)
        parts.append(Part(_triangulated(replace(mesh, positions=mesh.positions - centre)), (node,)))
    return Model(parts, rig, notes=notes)


def _triangulated(mesh: Polygons) -> Mesh:
    """Each polygon becomes a fan round its first corner."""
    vertices = make_vertices(
        mesh.positions,
        normal=mesh.normals,
        uv=None if mesh.uv is None else mesh.uv[:, :2] * (1, -1) + (0, 1),
        color=None if mesh.vertex_colors is None else _linear(mesh.vertex_colors),
    )
    blades = np.maximum(mesh.sides - 2, 0)
    owners = np.arange(len(blades)).repeat(blades)
    hubs = (mesh.sides.cumsum() - mesh.sides)[owners]
    rims = hubs + np.arange(len(owners)) - (blades.cumsum() - blades)[owners]
    triangles = mesh.corners[np.stack([hubs, rims + 1, rims + 2], axis=1)]
    if mesh.face_colors is not None:
        vertices = vertices[triangles.ravel()]
        vertices["color"][:, :3] = _linear(mesh.face_colors)[owners].repeat(3, axis=0)
        triangles = np.arange(len(vertices)).reshape(-1, 3)
    colored = mesh.vertex_colors is not None or mesh.face_colors is not None
    material = Material(double_sided=True) if colored and mesh.material is PLAIN else mesh.material
    return Mesh(vertices, triangles.astype(np.uint32), material)


def _linear(srgb: NDArray[Any]) -> NDArray[Any]:
    """Linear colours from bytes, or from floats in 0 to 1."""
    values = np.asarray(srgb)[:, :3]
    return linear(values / 255 if values.dtype.kind in "iu" or values.max() > 1 else values)
