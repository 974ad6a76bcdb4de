"""An OBJ's text as arrays, read a whole kind of line at a time.

trimesh reads it line by line, which takes 2.8 GB and well over ten seconds for two million textured
triangles.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadows.formats.models.names import as_name, plain_lines
from shadows.limits import MAX_MODEL_TRIANGLES
from shadows.scene.animation import Indices
from shadows.scene.model import check_triangle_count

_BLOCK_LETTERS = 1 << 20  # read at a time, so that the work stays in the processor's cache
_LINE_END = re.compile(rb"[^\\]\n")  # a backslash would carry the line on
_COMMENT = re.compile(rb"(\n(?! *(?:usemtl|mtllib) )[^#\n]*)#.*")  # a name may hold a #
_NOT_A_NUMBER = re.compile(rb"1\.#[A-Z]+\d*")  # as Microsoft's C library writes one
_TABLES = {b"v": (3, 6), b"vt": (1, 2), b"vn": (3, 3)}  # the least numbers in a line, and the kept


class ObjText:
    """Rows of `points`, `uv` and `normals` count from 1, as in the file. What is absent is NaN."""

    def __init__(self, text: bytes | str) -> None:
        text = plain_lines(text.encode() if isinstance(text, str) else text)
        _check_size(text)
        self.libraries: list[str] = []
        self.material_names = [""]  # then that of each usemtl line
        tables = {key: [np.full((1, kept), np.nan)] for key, (_, kept) in _TABLES.items()}
        faces = []
        for lines in _blocks(text):
            owners = len(self.material_names) - 1 + lines.count_before_faces(b"usemtl")
            corners, sides = lines.faces()
            for column, (keyword, table) in zip(corners.T, tables.items(), strict=True):
                if (backward := column < 0).any():  # such an index counts back from its own line
                    rows = sum(map(len, table)) + lines.count_before_faces(keyword)
                    column[backward] += rows.repeat(sides)[backward]
                    column[backward & (column == 0)] = -1
                table.append(lines.table(keyword))
            faces.append((corners, sides, owners))
            self.libraries += lines.names(b"mtllib")
            self.material_names += lines.names(b"usemtl")
        self.points, self.uv, self.normals = map(np.concatenate, tables.values())
        # Each corner's v, vt and vn; each face's number of corners, and which name is its material.
        self.corners, self.sides, self.materials = map(np.concatenate, zip(*faces, strict=True))
        if ((self.corners[:, 0] < 1) | (self.corners[:, 0] >= len(self.points))).any():
            raise ValueError("a face refers to a vertex that does not exist")
        self.notes: list[str] = []
        if short := int((self.sides < 3).sum()):
            self.notes.append(
                f"{short:,} of its faces lack corners, and are left out: is it cut off?"
            )
        for column, rows, kind in ((1, self.uv, "vt"), (2, self.normals, "vn")):
            indices = self.corners[:, column]
            if (absent := (indices < 0) | (indices >= len(rows))).any():
                indices[absent] = 0
                self.notes.append(f"its faces name {kind} lines that are absent, and do without")
            if not np.isfinite(rows[1:, : 3 if column == 2 else 1]).all():
                self.notes.append(f"some {kind} lines hold no number, and are left out")


def _check_size(text: bytes) -> None:
    """Counting is several times faster than reading, and takes no memory."""
    if text.count(b" ") + text.count(b"\t") > MAX_MODEL_TRIANGLES:
        count = 0
        for lines in _blocks(text):
            check_triangle_count(count := count + lines.triangle_count())


def _blocks(text: bytes) -> Iterator["_Lines"]:
    start = 0
    while end := _LINE_END.search(text, start + _BLOCK_LETTERS):
        yield _Lines(text[start : end.end()])
        start = end.end()
    yield _Lines(text[start:])


class _Lines:
    def __init__(self, text: bytes) -> None:
        text = (b"\n" + text + b"\n").replace(b"\t", b" ")
        if b"#" in text:  # a comment's last byte may be a backslash, in Shift JIS
            text = _COMMENT.sub(rb"\1", _NOT_A_NUMBER.sub(b"nan", text) if b".#" in text else text)
        self._bytes = np.frombuffer(re.sub(rb"\n +", b"\n", text.replace(b"\\\n", b" ")), np.uint8)
        self._lengths = np.diff(np.flatnonzero(self._bytes == ord("\n")), prepend=-1)
        self._starts = self._lengths.cumsum() - self._lengths

    def triangle_count(self) -> int:
        words = _words_per_line(self._bytes.tobytes())[self._starting(b"f")]
        return int(np.maximum(words - 3, 0).sum())

    def names(self, keyword: bytes) -> list[str]:
        return [" ".join(as_name(line).split()) for line in self._after(keyword).splitlines()]

    def table(self, keyword: bytes) -> NDArray[Any]:
        text, (least, kept) = self._after(keyword), _TABLES[keyword]
        counts = _words_per_line(text)
        if (counts < least).any():
            raise ValueError(f"it is damaged or cut off: a {keyword.decode()} line is too short")
        return _rows(text, counts, kept, np.nan)

    def faces(self) -> tuple[Indices, Indices]:
        text = self._after(b"f").replace(b"//", b"/0/")
        sides = _words_per_line(text)
        text = text.replace(b"/", b" ")
        fields, odd = np.divmod(_words_per_line(text), np.maximum(sides, 1))
        if odd.any():
            raise ValueError("it is damaged or cut off: the corners of a face differ in kind")
        return _rows(text, fields.repeat(sides), 3, 0), sides

    def count_before_faces(self, keyword: bytes) -> Indices:
        return np.searchsorted(self._starting(keyword), self._starting(b"f"))

    def _starting(self, keyword: bytes) -> Indices:
        """Which lines start with the keyword."""
        found = np.flatnonzero(self._lengths > len(keyword) + 1)
        for place, letter in enumerate(keyword + b" "):
            found = found[self._bytes[self._starts[found] + place] == letter]
        return found

    def _after(self, keyword: bytes) -> bytes:
        """Those lines, without the keyword."""
        if not len(found := self._starting(keyword)):
            return b""
        kept = np.isin(np.arange(len(self._lengths)), found).repeat(self._lengths)
        kept[self._starts[found, None] + np.arange(len(keyword))] = False
        return self._bytes[kept].tobytes()


def _words_per_line(text: bytes) -> Indices:
    """The text starts with a blank."""
    letters = np.frombuffer(text, np.uint8)
    blank = letters <= ord(" ")
    starts = np.flatnonzero(blank[:-1] > blank[1:])
    return np.diff(np.searchsorted(starts, np.flatnonzero(letters == ord("\n"))), prepend=0)


def _rows(text: bytes, counts: Indices, width: int, missing: float) -> NDArray[Any]:
    """The text's numbers, `counts` to a row, each row filled up or cut to `width`."""
    try:
        numbers = np.fromstring(text, type(missing), sep=" ")
    except ValueError as error:
        hint = "; it has decimal commas, where OBJ needs points" * (b"," in text)
        raise ValueError(f"a vertex or face holds something that is not a number{hint}") from error
    rows, firsts = np.full((len(counts), width), missing), counts.cumsum() - counts
    for column in range(width):
        rows[counts > column, column] = numbers[firsts[counts > column] + column]
    return rows
