"""OFF as a model."""

import re
from pathlib import Path

import numpy as np

from shadows.formats.models.names import plain_lines
from shadows.formats.models.polygons import Polygons, as_model
from shadows.scene.animation import Indices
from shadows.scene.model import Model
from shadows.scene.transforms import Array

# The letters before OFF say what follows a vertex's position: a normal, a colour, then s and t.
_HEADER = re.compile(rb"\s*(?:(ST)?(C)?(N)?OFF)?\s*(\d+)\s+(\d+).*", re.IGNORECASE)


def read_off(data: bytes, path: Path) -> Model:
    text = re.sub(rb"#.*", b"", plain_lines(data)).replace(b",", b".")
    if not (header := _HEADER.match(text)):
        raise ValueError("it does not start with OFF and its counts of vertices and faces, as text")
    has_uv, _, has_normals, vertex_count, face_count = header.groups()
    rows = [row for row in text[header.end() :].split(b"\n") if row.strip()]
    vertex_rows, face_rows = rows[: int(vertex_count)], rows[int(vertex_count) :][: int(face_count)]
    if len(vertex_rows) < int(vertex_count):
        raise ValueError(f"it is cut off: {len(vertex_rows):,} of its vertices are there")
    if not face_rows:
        return Model([])

    numbers, starts, ends = _numbers(vertex_rows, "a vertex")
    color_starts = starts + (6 if has_normals else 3)
    if (color_starts > ends).any():
        raise ValueError("a vertex has too few numbers")
    positions, normals = (
        numbers[starts[:, None] + n + range(3)] for n in (0, 3 * bool(has_normals))
    )
    vertex_colors = _colors(numbers, color_starts, ends - 2 * bool(has_uv))

    numbers, starts, ends = _numbers(face_rows, "a face")
    is_whole = (numbers[starts] >= 0) & (starts + numbers[starts] < ends)
    starts, ends = starts[is_whole], ends[is_whole]
    sides = numbers[starts].astype(np.intp)
    listed = np.arange(sides.sum()) + (starts + 1 - (sides.cumsum() - sides)).repeat(sides)
    mesh = Polygons(
        positions,
        numbers[listed].astype(np.intp),
        sides,
        normals=normals if has_normals else None,
        vertex_colors=vertex_colors,
        face_colors=_colors(numbers, starts + 1 + sides, ends),
    )
    cut = f"it is cut off: {len(sides):,} of its {int(face_count):,} faces are there"
    return as_model([mesh], [cut] * (len(sides) < int(face_count)))


def _numbers(rows: list[bytes], what: str) -> tuple[Array, Indices, Indices]:
    """All the rows' numbers, and where each row starts and ends among them."""
    lengths = np.array([len(row.split()) for row in rows], np.intp)
    try:
        numbers = np.fromstring(b" ".join(rows), sep=" ")
    except ValueError as error:
        raise ValueError(f"{what} holds something that is not a number") from error
    return numbers, lengths.cumsum() - lengths, lengths.cumsum()


def _colors(numbers: Array, starts: Indices, ends: Indices) -> Array | None:
    """Each row's three or four numbers as a colour and its alpha, if any row has them."""
    has_color, has_alpha = ends - starts >= 3, ends - starts >= 4
    if not has_color.any():
        return None
    written = numbers.take(starts[:, None] + range(4), mode="clip")
    colors = np.where(has_color[:, None], written, 0)
    colors[~has_alpha, 3] = 0
    colors /= 255 if colors.max() > 1 else 1
    colors[~has_color] = 0.8  # the plain grey
    colors[~has_alpha | ~colors[has_alpha, 3].any(), 3] = 1  # some programs write 0 throughout
    return colors
