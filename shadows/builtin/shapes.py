"""A few ways to make triangles, from which all built-in models are put together."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shadows.scene import transforms
from shadows.scene.model import VERTEX, Material, Mesh, Model, Part, Records, make_vertices
from shadows.scene.transforms import Array, unit

_OTHER_AXES = np.array([(1, 2), (0, 2), (0, 1)])


@dataclass(frozen=True)
class Shape:
    """Triangles with no material yet."""

    vertices: Records
    triangles: NDArray[np.uint32]

    def moved(self, matrix: Array) -> "Shape":
        vertices = self.vertices.copy()
        vertices["position"] = transforms.apply(matrix, vertices["position"])
        vertices["normal"] = unit(vertices["normal"] @ np.linalg.inv(matrix[:3, :3]))
        return Shape(vertices, self.triangles)

    def at(self, x: float, y: float, z: float, yaw_degrees: float = 0.0) -> "Shape":
        turn = transforms.rotation(transforms.Y, yaw_degrees)
        return self.moved(transforms.translation((x, y, z)) @ turn)

    def tinted(self, color: ArrayLike) -> "Shape":
        """Multiplied by one linear colour, or by one for each vertex."""
        vertices = self.vertices.copy()
        vertices["color"][:, :3] *= np.asarray(color)
        return Shape(vertices, self.triangles)


def join(shapes: Iterable[Shape]) -> Shape:
    pieces = list(shapes)
    starts = np.cumsum([0] + [len(piece.vertices) for piece in pieces])
    triangles = [piece.triangles + start for piece, start in zip(pieces, starts, strict=False)]
    vertices = np.concatenate([piece.vertices.view("u1") for piece in pieces]).view(VERTEX)
    return Shape(vertices, np.concatenate(triangles).astype(np.uint32))


def model(*pieces: tuple[Shape, Material]) -> Model:
    return Model([Part(Mesh(s.vertices, s.triangles, material)) for s, material in pieces])


def sheet(points: Array, uv: Array, closed: bool = False) -> Shape:
    """A smooth grid of rows × columns points. From the front, rows rise and columns run right."""
    rows, columns, _ = points.shape
    across = np.gradient(points, axis=1)
    if closed:  # the last column repeats the first
        across[:, 0] = across[:, -1] = points[:, 1] - points[:, -2]
    normals = unit(np.cross(across, np.gradient(points, axis=0)))
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    quad = np.array([0, 1, columns + 1, 0, columns + 1, columns])
    vertices = make_vertices(
        points.reshape(-1, 3), normal=normals.reshape(-1, 3), uv=uv.reshape(-1, 2)
    )
    return Shape(vertices, (corner + quad).reshape(-1, 3).astype(np.uint32))


def grid(columns: ArrayLike, rows: ArrayLike) -> Array:
    """Every (column, row) pair, as rows × columns × 2."""
    return np.stack(np.meshgrid(np.asarray(columns, float), np.asarray(rows, float)), axis=-1)


def lathe(profile: ArrayLike, sides: int, ripple: ArrayLike = 1.0) -> Shape:
    """A profile of (radius, height), bottom first, turned about y. `ripple` scales each side."""
    radii, heights = np.asarray(profile, dtype=np.float64).T
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    reach = np.maximum(radii[:, None], 1e-5) * np.asarray(ripple) * np.ones_like(angles)
    y = np.broadcast_to(heights[:, None], reach.shape)
    points = np.stack([reach * np.sin(angles), y, reach * np.cos(angles)], axis=-1)
    along = np.cumsum(np.hypot(np.diff(radii, prepend=radii[0]), np.diff(y[:, 0], prepend=y[0, 0])))
    return sheet(points, grid(angles / (2 * np.pi), along / 2), closed=True)


def turned(profile: ArrayLike, sides: int) -> Shape:
    """A lathed shape with a crease at each point of the profile."""
    points = np.asarray(profile, dtype=np.float64)
    return join(lathe(points[i : i + 2], sides) for i in range(len(points) - 1))


def ball(radius: float, sides: int) -> Shape:
    latitude = np.linspace(0, np.pi, sides // 2 + 1)
    shape = lathe(radius * np.stack([np.sin(latitude), -np.cos(latitude)], axis=1), sides)
    shape.vertices["normal"] = unit(shape.vertices["position"])
    return shape


def tube(path: Array, radii: ArrayLike, sides: int) -> Shape:
    """A round limb along a path."""
    tangents = unit(np.gradient(path, axis=0))
    least_followed = np.eye(3)[np.abs(tangents).max(axis=0).argmin()]
    side = unit(np.cross(tangents, least_followed))
    angles = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    ring = np.cos(angles) * side[:, None] + np.sin(angles) * np.cross(tangents, side)[:, None]
    along = np.cumsum(np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1))
    points = path[:, None] + ring * np.reshape(radii, (-1, 1, 1))
    return sheet(points, grid(angles[:, 0] / (2 * np.pi), along / 2), closed=True)


def polygon(corners: Array) -> Shape:
    """A flat convex face, textured along the axes that it faces least: one repeat in 2 metres."""
    return _polygons(np.asarray(corners), np.array([len(corners)]))


def _polygons(corners: Array, sides: NDArray[np.integer[Any]]) -> Shape:
    """Such faces, whose corners follow one another."""
    firsts = np.cumsum(sides) - sides
    a, b, c = corners[firsts + np.arange(3)[:, None]]
    normals = unit(np.cross(b - a, c - a)).repeat(sides, axis=0)
    uv = np.take_along_axis(corners, _OTHER_AXES[np.abs(normals).argmax(axis=1)], 1) / 2
    fans = [
        (n, n + i, n + i + 1)
        for n, count in zip(firsts.tolist(), sides.tolist(), strict=True)
        for i in range(1, count - 1)
    ]
    return Shape(make_vertices(corners, normal=normals, uv=uv), np.array(fans, dtype=np.uint32))


def prism(outline: ArrayLike, height: float, bevel: float = 0.0) -> Shape:
    """A convex outline of (x, z), counter-clockwise from above, raised from y = 0."""
    flat = np.asarray(outline, dtype=np.float64)
    inset = flat - 1.4 * bevel * unit(flat - flat.mean(axis=0))
    levels = [(flat, 0.0), (flat, height - bevel), *([(inset, height)] if bevel else [])]
    rings = np.array([np.c_[ring[:, 0], np.full(len(ring), y), ring[:, 1]] for ring, y in levels])
    before = np.roll(rings, 1, axis=1)
    walls = np.stack([before[:-1], rings[:-1], rings[1:], before[1:]], axis=2).reshape(-1, 3)
    sides = np.array([len(flat)] * 2 + [4] * (len(walls) // 4))
    return _polygons(np.concatenate([rings[0][::-1], rings[-1], walls]), sides)


def block(width: float, height: float, depth: float, bevel: float = 0.0) -> Shape:
    """A box that stands on the origin."""
    corners = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)]) * (width / 2, depth / 2)
    return prism(corners, height, bevel)


def cards(roots: Array, ups: Array, rights: Array) -> Shape:
    """Textured quads. Each grows from its root along `up`, and spans `right` to either side."""
    corners = np.stack(
        [roots - rights, roots + rights, roots + rights + ups, roots - rights + ups], 1
    )
    uv = np.tile([(0, 1), (1, 1), (1, 0), (0, 0)], (len(roots), 1))
    triangles = 4 * np.arange(len(roots))[:, None] + (0, 1, 2, 0, 2, 3)
    vertices = make_vertices(corners.reshape(-1, 3), uv=uv)
    return Shape(vertices, triangles.reshape(-1, 3).astype(np.uint32))
