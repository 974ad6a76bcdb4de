"""PLY and STL as models."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadows.formats.models.images import UnreadableImageError, read_image
from shadows.formats.models.names import plain_lines
from shadows.formats.models.ply_text import CORNERS, Lists, PlyText
from shadows.formats.models.polygons import SPLATS, Polygons, as_model
from shadows.scene.model import Material, Model, Texture, check_triangle_count

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_STL_HEADER = 84
_COLORS = ("red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
_UV = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")


def read_stl(data: bytes, path: Path) -> Model:
    """Many binary files begin with `solid` too, but their count of triangles has a zero byte."""
    count, head = int.from_bytes(data[80:_STL_HEADER], "little"), plain_lines(data[:400])
    is_whole = len(data) == _STL_HEADER + count * _FACET.itemsize
    if not is_whole and b"\0" not in head and re.search(rb"(?i)^\s*solid|facet", head):
        positions = _written_corners(plain_lines(data).lower())
    else:
        room, spare = divmod(len(data) - _STL_HEADER, _FACET.itemsize)
        count = count or room * (not spare)  # a program that streams leaves it at 0
        check_triangle_count(min(count, room))
        if not 0 <= count <= room:
            raise ValueError(f"it is cut off: {max(room, 0):,} of its triangles are there")
        positions = np.frombuffer(data, _FACET, count, _STL_HEADER)["corners"].reshape(-1, 3)
    corners = np.arange(len(positions))
    return as_model(
        [Polygons(positions.astype(np.float64), corners, np.full(len(corners) // 3, 3))]
    )


def _written_corners(text: bytes) -> NDArray[Any]:
    check_triangle_count(text.count(b"endfacet"))
    rows = re.findall(rb"\svertex\s+(\S+\s+\S+\s+\S+)", text[max(text.find(b"facet"), 0) :])
    if len(rows) % 3 or not (b"endsolid" in text or text.rstrip().endswith(b"endfacet")):
        raise ValueError("it is cut off: it ends within a facet")
    try:
        return np.fromstring(b" ".join(rows).replace(b",", b"."), sep=" ").reshape(-1, 3)
    except ValueError as error:
        raise ValueError("a vertex holds something that is not a number") from error


def read_ply(data: bytes, path: Path) -> Model:
    ply = PlyText(plain_lines(data) if data[:2] in (b"\xff\xfe", b"\xfe\xff") else data)
    vertex, face = (ply.scalars.get(name, {}) for name in ("vertex", "face"))
    faces = _corner_lists(ply, "face") or _strips(_corner_lists(ply, "tristrips"))
    if not faces and ("f_dc_0" in vertex or "packed_position" in vertex):
        raise ValueError(f"it is {SPLATS}")
    if not faces or (positions := _columns(vertex, "x y z")) is None:
        return Model([])
    mesh = Polygons(
        positions=positions.astype(np.float64),
        corners=faces.values.astype(np.intp),
        sides=faces.lengths,
        normals=_columns(vertex, "nx ny nz"),
        uv=_columns(vertex, *_UV),
        vertex_colors=_columns(vertex, *_COLORS),
        face_colors=_columns(face, *_COLORS),
    )
    if mesh.vertex_colors is not None and np.ptp(mesh.vertex_colors, axis=0).any():
        mesh = replace(mesh, face_colors=None)  # MeshLab fills in whichever was not painted
    notes: list[str] = []
    return as_model(list(_textured(mesh, ply, path.parent, notes)), notes)


def _textured(mesh: Polygons, ply: PlyText, folder: Path, notes: list[str]) -> Iterator[Polygons]:
    """The faces of each texture that the header names."""
    named = (re.match(r"(?i)comment\s+TextureFile\s+(.+)", line) for line in ply.comments)
    files = [match[1] for match in named if match]
    wedges = ply.lists.get("face", {}).get("texcoord")
    if files and wedges:
        uv = np.zeros((len(mesh.corners), 2))
        whole = wedges.lengths == 2 * mesh.sides
        uv[whole.repeat(mesh.sides)] = wedges.values[whole.repeat(wedges.lengths)].reshape(-1, 2)
        mesh = replace(mesh.unwelded(), uv=uv)
    if not files or mesh.uv is None:
        notes += ["it names a texture, but has no coordinates for one"] * bool(files)
        yield mesh
        return
    numbers = ply.scalars.get("face", {}).get("texnumber", np.zeros(len(mesh.sides), int))
    for number in np.unique(numbers).astype(int).tolist():
        own = numbers == number
        part = replace(mesh, corners=mesh.corners[own.repeat(mesh.sides)], sides=mesh.sides[own])
        part = replace(
            part, face_colors=None if mesh.face_colors is None else mesh.face_colors[own]
        )
        try:
            if 0 <= number < len(files):
                material = Material(
                    texture=Texture(read_image(folder, files[number])), double_sided=True
                )
                part = replace(part, material=material, vertex_colors=None, face_colors=None)
        except UnreadableImageError as error:
            notes.append(f"its texture {error}, and is left out")
        yield part


def _columns(scalars: Mapping[str, NDArray[Any]], *spellings: str) -> NDArray[Any] | None:
    for names in map(str.split, spellings):
        if scalars.keys() >= set(names):
            return np.stack([scalars[name] for name in names], axis=1)
    return None


def _corner_lists(ply: PlyText, element: str) -> Lists | None:
    lists = ply.lists.get(element, {})
    return next((lists[name] for name in CORNERS if name in lists), None)


def _strips(strips: Lists | None) -> Lists | None:
    """As triangles. An index of −1 starts a new strip."""
    if not strips:
        return None
    indices = strips.values
    if len(strips.lengths) > 1:
        indices = np.insert(indices.astype(np.intp), strips.lengths.cumsum(), -1)
    inside = indices >= 0
    whole = inside[:-2] & inside[1:-1] & inside[2:]
    check_triangle_count(int(whole.sum()))
    firsts, breaks = np.flatnonzero(whole), np.append(-1, np.flatnonzero(~inside))
    odd = (firsts - breaks[np.searchsorted(breaks, firsts) - 1] - 1) % 2
    corners = indices[np.stack([firsts, firsts + 1 + odd, firsts + 2 - odd], axis=1)]
    return Lists(corners.ravel(), np.full(len(corners), 3))
