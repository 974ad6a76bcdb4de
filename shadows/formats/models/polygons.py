"""Turns the polygon lists of every format but glTF into a model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from mapbox_earcut import triangulate_float64
from numpy.typing import NDArray

from shadows.formats.models.blending import with_blending_resolved
from shadows.limits import MAX_PLACED_MESHES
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
from shadows.scene.transforms import Array, area_vectors

# These formats do not say which side of a face is outside, so both are drawn.
PLAIN = Material(color=(0.6, 0.6, 0.6, 1.0), double_sided=True)
SPLATS = "a cloud of Gaussian splats, with no surface; make a mesh of it, as SuGaR or 2DGS does"


@dataclass(frozen=True, eq=False)
class Polygons:
    """Faces of any number of sides."""

    positions: NDArray[Any]
    corners: Indices  # the vertices of each polygon in turn
    sides: Indices  # how many corners each polygon has
    material: Material = PLAIN
    normals: NDArray[Any] | None = None
    uv: NDArray[Any] | None = None  # v runs up the texture
    vertex_colors: NDArray[Any] | None = None  # sRGB, and perhaps alpha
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


Placed = Mapping[Polygons, Array]  # with a stack of matrices: one for each place that shows it


def gathered(children: Iterable[tuple[Array, Placed]]) -> Placed:
    """All that a node's children show. Each comes with its matrix into the node's space."""
    stacks: dict[Polygons, list[Array]] = {}
    count = 0
    for matrix, placed in children:
        for mesh, places in placed.items():
            if (count := count + len(places)) > MAX_PLACED_MESHES:
                raise ValueError(f"its placed meshes are past the limit of {MAX_PLACED_MESHES:,}")
            stacks.setdefault(mesh, []).append(matrix @ places)
    return {mesh: np.concatenate(stack) for mesh, stack in stacks.items()}


def blinn_roughness(exponent: float) -> float:
    """Blinn's exponent n matches a microfacet slope of √(2 / (n + 2)), which is roughness²."""
    return float((2 / (max(exponent, 0) + 2)) ** 0.25)


def as_model(meshes: Sequence[Polygons] | Placed, notes: Sequence[str] = ()) -> Model:
    """A node for each place of a mesh. It holds the mesh's centre, which float32 might lose."""
    placed = meshes if isinstance(meshes, Mapping) else dict.fromkeys(meshes, np.eye(4)[None])
    placed = {mesh: places for mesh, places in placed.items() if (mesh.sides > 2).any()}
    check_triangle_count(sum(int(np.maximum(mesh.sides - 2, 0).sum()) for mesh in placed))
    rig, parts, first = Rig([-1] * sum(map(len, placed.values()))), list[Part](), 0
    for mesh, places in placed.items():
        nodes, centre = (
            range(first, first + len(places)),
            np.nan_to_num(mesh.positions[0]).round(-2),
        )
        rig.matrices[nodes], rig.rest["translation"][nodes], first = places, centre, nodes.stop
        centred = _triangulated(replace(mesh, positions=mesh.positions - centre))
        parts += [Part(each, list(nodes)) for each in _by_opacity(centred)]
    return with_blending_resolved(Model(parts, rig, notes=notes))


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
        vertices, colors = vertices[triangles.ravel()], _linear(mesh.face_colors)
        vertices["color"][:, : colors.shape[1]] = colors[owners].repeat(3, axis=0)
        triangles = np.arange(len(vertices)).reshape(-1, 3)
    colored = mesh.vertex_colors is not None or mesh.face_colors is not None
    material = Material(double_sided=True) if colored and mesh.material is PLAIN else mesh.material
    return Mesh(vertices, triangles.astype(np.uint32), material)


def _by_opacity(mesh: Mesh) -> Iterator[Mesh]:
    """The triangles whose colours have an alpha become a blended mesh of their own."""
    is_clear = mesh.vertices["color"][:, 3] < 1
    if not is_clear.any():
        yield mesh
        return
    is_blended = is_clear[mesh.triangles].any(axis=1)
    blended = replace(mesh.material, blended=True, cutoff=None)
    for chosen, material in ((~is_blended, mesh.material), (is_blended, blended)):
        if chosen.any():
            yield Mesh(mesh.vertices, mesh.triangles[chosen], material)


def _triangle_corners(mesh: Polygons) -> tuple[Indices, Indices]:
    """Three of the `corners` for each triangle, and which polygon it is of.

    A polygon becomes a fan round its first corner. If that folds over, it is cut by ear clipping.
    """
    blades, firsts = np.maximum(mesh.sides - 2, 0), mesh.sides.cumsum() - mesh.sides
    owners = np.arange(len(blades)).repeat(blades)
    rims = firsts[owners] + np.arange(len(owners)) - (blades.cumsum() - blades)[owners]
    corners = np.stack([firsts[owners], rims + 1, rims + 2], axis=1)

    fanned = np.flatnonzero(blades[owners] > 1)
    areas, of = area_vectors(mesh.positions[mesh.corners[corners[fanned]]]), owners[fanned]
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
    """Linear colours from 8 or 16 bits, or from floats in 0 to 1. An alpha is linear already."""
    values = np.asarray(srgb)
    is_bytes = values.dtype.kind in "iu" or values.max() > 1
    values = values / (65535 if values.max() > 255 else 255 if is_bytes else 1)
    return np.hstack([linear(values[:, :3]), values[:, 3:4]])
