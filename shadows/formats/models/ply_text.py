"""A PLY's elements as arrays.

trimesh is not used: it cannot read strips, or a binary file whose polygons differ in their sides.
"""

import re
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shadows.formats.models.names import as_name, legible
from shadows.scene.animation import Indices
from shadows.scene.model import check_triangle_count

_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8"}
_ORDERS: dict[str, Any] = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_CUT_OFF = "it is cut off: it holds less than its header says"
CORNERS = ("vertex_indices", "vertex_index")


class Lists(NamedTuple):
    """A list for each row: all their values, and the length of each."""

    values: NDArray[Any]
    lengths: Indices


class _Property(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    length: np.dtype[Any] | None  # of a list


@dataclass
class _Element:
    count: int
    properties: list[_Property] = field(default_factory=list)


class PlyText:
    """Its comments, and for each element its scalars and its lists, by name in lower case."""

    def __init__(self, data: bytes) -> None:
        end = re.search(rb"[\r\n]end_header[ \t]*(\r\n|\n|\r)", data)
        if not end or not data[:8].lstrip(b"\xef\xbb\xbf").lower().startswith(b"ply"):
            raise ValueError("it is cut off, or no PLY: it has no whole header")
        self.comments: list[str] = []
        elements, order = self._header(data[: end.start()].splitlines())
        check_triangle_count(elements.get("face", _Element(0)).count)
        self._text: NDArray[Any] | None = None
        self._data = memoryview(data)[end.end() :]
        if order == "=":
            try:
                self._text = np.fromstring(bytes(self._data), sep=" ")
            except ValueError as error:
                raise ValueError("it holds something that is not a number") from error
        self.scalars: dict[str, dict[str, NDArray[Any]]] = {}
        self.lists: dict[str, dict[str, Lists]] = {}
        start = 0
        for name, element in elements.items():
            self.scalars[name], self.lists[name] = {}, {}
            start = self._read(name, element, start) if element.count else start

    def _header(self, lines: list[bytes]) -> tuple[dict[str, _Element], str]:
        elements: dict[str, _Element] = {}
        element, order = _Element(0), _ORDERS["ascii"]

        def dtype(name: str) -> np.dtype[Any]:
            return np.dtype(_TYPES.get(name, name)).newbyteorder(order)

        for line in map(as_name, lines[1:]):
            try:
                match line.lower().split():
                    case ["format", name, *_]:
                        order = _ORDERS[name]
                    case ["element", name, count] if count.isdecimal():
                        element = elements[name] = _Element(int(count))
                    case ["property", "list", length, kind, name]:
                        element.properties.append(_Property(name, dtype(kind), dtype(length)))
                    case ["property", kind, name]:
                        element.properties.append(_Property(name, dtype(kind), None))
                    case ["element" | "property", *_]:
                        raise KeyError
                    case _:
                        self.comments.append(line)
            except (KeyError, TypeError) as error:
                raise ValueError(f"its header is damaged at: {legible(line)[:60]}") from error
        return elements, order

    def _size(self, dtype: np.dtype[Any]) -> int:
        """A place in the body counts bytes, or the numbers of a text."""
        return 1 if self._text is not None else dtype.itemsize

    def _at_each_place(self, dtype: np.dtype[Any]) -> NDArray[Any]:
        if self._text is not None:
            return self._text
        count = max(len(self._data) - dtype.itemsize + 1, 0)
        return np.ndarray(count, dtype, self._data, strides=(1,))

    def _read(self, name: str, element: _Element, start: int) -> int:
        """Returns where the element ends."""
        least = sum(
            self._size(p.dtype if p.length is None else p.length) for p in element.properties
        )
        if start + least * element.count > len(self._data):
            raise ValueError(_CUT_OFF)
        try:
            places = self._row_starts(element, start) if least else np.array([start])
            for each in element.properties:
                places = self._read_property(name, each, places)
        except IndexError as error:
            raise ValueError(_CUT_OFF) from error
        return int(places[-1])

    def _read_property(self, element: str, each: _Property, places: Indices) -> Indices:
        values, size = self._at_each_place(each.dtype), self._size(each.dtype)
        if each.length is None:
            own = values[places]
            self.scalars[element][each.name] = (
                own if each.dtype.kind == "f" else own.astype(each.dtype)
            )
            return places + size
        lengths = self._at_each_place(each.length)[places].astype(np.intp)
        places = places + self._size(each.length)
        if each.name in CORNERS and element == "face":
            check_triangle_count(int(np.maximum(lengths - 2, 0).sum()))
        if lengths.min() < 0 or places[-1] + size * lengths[-1] > len(self._data):
            raise IndexError
        if len(places) == 1:
            own = values[places[0] : places[0] + size * lengths[0] : size]
        else:
            firsts = (places - size * (lengths.cumsum() - lengths)).repeat(lengths)
            own = values[firsts + size * np.arange(len(firsts))]
        if len(own) < lengths.sum():
            raise IndexError
        self.lists[element][each.name] = Lists(own, lengths)
        return np.array(places + size * lengths)

    def _row_starts(self, element: _Element, start: int) -> Indices:
        """In most files every row is as long as the first. If not, they are walked one by one."""
        lists, before = [], 0  # each list's distance from the last, its lengths and its sizes
        for each in element.properties:
            if each.length is not None:
                sizes = self._size(each.length), self._size(each.dtype)
                lists.append((before, self._at_each_place(each.length), *sizes))
            before = 0 if each.length is not None else before + self._size(each.dtype)

        def after(place: int) -> int:
            for gap, lengths, head, size in lists:
                place += gap + head + size * max(int(lengths[place + gap]), 0)
            return place + before

        starts = start + (after(start) - start) * np.arange(element.count)
        place = start
        for gap, lengths, head, size in lists:
            column = starts + (place + gap - start)
            if column[-1] >= len(lengths) or (lengths[column] != lengths[column[0]]).any():
                walk = accumulate(range(element.count - 1), lambda at, _: after(at), initial=start)
                return np.fromiter(walk, np.intp, element.count)
            place += gap + head + size * int(lengths[column[0]])
        return starts
