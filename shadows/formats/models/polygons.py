"""Turns the polygon lists of OBJ, PLY and STL into a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from mapbox_earcut import triangulate_float64
from numpy.typing import NDArray

from shadows.formats.models.blending import with_blending_resolved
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
SPLATS = "a cloud of Gaussian splats, with no surface; make a mesh of it, as SuGaR or 2DGS does"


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

    def __post_init__(self) -> None:
        if len(self.corners) and not 0 <= self.corners.min() <= self.corners.max() < len(
            self.positions
        ):
            raise ValueError("a face refers to a vertex that does not exist")

    def unwelded(self) -> "Polygons":
        """With a vertex for each corner."""
        own: dict[str, Any] = {
            name: rows[self.corners]
            for name in ("positions", "normals", "uv", "vertex_colors")
            if (rows := getattr(self, name)) is not None
        }
        return replace(self, corners=np.arange(len(self.corners)), **own)


def as_model(meshes: Sequence[Polygons], notes: Sequence[str] = ()) -> Model:
    """One node for each mesh. It holds the mesh's centre, which float32 vertices might lose."""
    meshes = [mesh for mesh in meshes if (mesh.sides > 2).any()]
    check_triangle_count(sum(int(np.maximum(mesh.sides - 2, 0).sum()) for mesh in meshes))
    rig = Rig([-1] * len(meshes))
    parts = []
    for node, mesh in enumerate(meshes):
        centre = rig.rest["translation"][node] = np.round(np.nan_to_num(mesh.positions[0]), -2)
        parts.append(Part(_triangulated(replace(mesh, positions=mesh.positions - centre)), (node,)))
    return Model(parts, rig, notes=notes)


def _triangulated(mesh: Polygons) -> Mesh:
    vertices = make_vertices(
        mesh.positions,
        normal=mesh.normals,
        uv=None if mesh.uv is None else mesh.uv[:, :2] * (1, -1) + (0, 1),
        color=None if mesh.vertex_colors is None else _linear(mesh.vertex_colors),
    )
    corners, owners = _triangle_corners(mesh)
    triangles = mesh.corners[corners]
    if mesh.face_colors is not None:
        vertices = vertices[triangles.ravel()]
        vertices["color"][:, :3] = _linear(mesh.face_colors)[owners].repeat(3, axis=0)
        triangles = np.arange(len(vertices)).reshape(-1, 3)
    colored = mesh.vertex_colors is not None or mesh.face_colors is not None
    material = Material(double_sided=True) if colored and mesh.material is PLAIN else mesh.material
    return with_blending_resolved(Mesh(vertices, triangles.astype(np.uint32), material))


def _triangle_corners(mesh: Polygons) -> tuple[Indices, Indices]:
    """Three of the `corners` for each triangle, and which polygon it is of.

    A polygon becomes a fan round its first corner. If that folds over, it is cut by ear clipping.
    """
    blades, firsts = np.maximum(mesh.sides - 2, 0), mesh.sides.cumsum() - mesh.sides
    owners = np.arange(len(blades)).repeat(blades)
    rims = firsts[owners] + np.arange(len(owners)) - (blades.cumsum() - blades)[owners]
    corners = np.stack([firsts[owners], rims + 1, rims + 2], axis=1)

    fanned = np.flatnonzero(blades[owners] > 1)
    a, b, c = mesh.positions[mesh.corners[corners[fanned].T]]
    areas, of = np.cross(b - a, c - a), owners[fanned]
    normals = np.stack([np.bincount(of, axis, len(blades)) for axis in areas.T], axis=1)
    for polygon in np.unique(of[(areas * normals[of]).sum(axis=1) < 0]).tolist():
        first, sides = firsts[polygon], mesh.sides[polygon]
        outline = mesh.positions[mesh.corners[first : first + sides]]
        flat = np.delete(outline, np.abs(normals[polygon]).argmax(), axis=1)
        ears = triangulate_float64(flat, np.array([sides], np.uint32)).reshape(-1, 3)
        start = np.searchsorted(owners, polygon)
        corners[start : start + sides - 2] = first  # those that are not needed have no area
        corners[start : start + len(ears)] = first + np.sort(ears, axis=1)  # in the outline's turn
    return corners, owners


def _linear(srgb: NDArray[Any]) -> NDArray[Any]:
    """Linear colours from 8 or 16 bits, or from floats in 0 to 1."""
    values = np.asarray(srgb)[:, :3]
    if values.max() > 255:
        return linear(values / 65535)
    return linear(values / 255 if values.dtype.kind in "iu" or values.max() > 1 else values)
