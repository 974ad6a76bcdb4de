"""Packs uniform blocks, by the types that their GLSL declares."""

import re
import struct
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from shadows.files import DATA, read_text

Blocks = dict[str, bytes]  # by name
PerView = tuple[Blocks, list[Blocks]]  # a block, and each view's own part of it

BLOCK = re.compile(r"layout\(std140\) uniform (\w+) \{(.*?)\};", re.DOTALL)
_STRUCT = re.compile(r"struct (\w+) \{(.*?)\};", re.DOTALL)
_MEMBER = re.compile(r"^\s*(\w+) (\w+)(?:\[(\d+)\])?;", re.MULTILINE)
# std140's alignment of each type, and its layout as `struct` writes it.
_TYPES = {
    "bool": (4, "I"),
    "float": (4, "f"),
    "vec2": (8, "2f"),
    "vec3": (16, "3f"),
    "vec4": (16, "4f"),
    "mat3": (16, "3f4x" * 3),
    "mat4": (16, "16f"),
}


def block(file: str, **values: Any) -> Blocks:
    """Packs every member of the block in shaders/uniforms/`file`.glsl, by its type there.

    Matrices are arrays that multiply column vectors. An array of vec4 is a flat list.
    """
    name, layout, _ = block_layouts(file)
    return {name: layout.pack(values)}


def per_view_block(file: str, each: Sequence[dict[str, Any]], **values: Any) -> PerView:
    """A block that ends in an array with a struct for `each` view."""
    name, layout, entry = block_layouts(file)
    assert entry
    head, entries = layout.pack(values), list(map(entry.pack, each))
    whole = b"".join([head, *entries]).ljust(layout.size, b"\0")
    return {name: whole}, [{name: head + own} for own in entries]


class Member(NamedTuple):
    """Of a block or a struct. Only an array has a length, and the offset is in bytes."""

    kind: str
    name: str
    length: str
    offset: int


class Layout(NamedTuple):
    """How std140 lays out some members. The size counts an array of structs that follows them."""

    members: list[Member]
    codes: struct.Struct
    size: int

    def pack(self, values: Mapping[str, Any]) -> bytes:
        assert len(values) == len(self.members), values
        numbers: list[Any] = []
        for kind, member, length, _ in self.members:
            value = values[member]
            if kind[0] == "m":
                numbers += value.T.ravel().tolist()
            elif length:
                numbers.append(struct.pack(f"{len(value)}f", *value))  # `codes` pads it
            elif kind[0] == "v":
                numbers.extend(value)
            else:
                numbers.append(value)
        return self.codes.pack(*numbers)


@cache
def block_layouts(file: str) -> tuple[str, Layout, Layout | None]:
    """The block's name and layout, and the layout of its struct, if it has one."""
    text = read_text(DATA / f"shaders/uniforms/{file}.glsl")
    entry = _layout(found[2]) if (found := _STRUCT.search(text)) else None
    ((name, body),) = BLOCK.findall(text)
    return name, _layout(body, entry.size if entry else 0), entry


def _layout(body: str, entry_size: int = 0) -> Layout:
    members, layout, entries = [], "=", 0
    for kind, member, length in _MEMBER.findall(body):
        if kind not in _TYPES:
            entries = int(length)
            continue
        alignment, codes = _TYPES[kind]
        layout += "x" * (-struct.calcsize(layout) % alignment)
        members.append(Member(kind, member, length, struct.calcsize(layout)))
        layout += f"{16 * int(length)}s" if length else codes
    packed = struct.Struct(layout + "x" * (-struct.calcsize(layout) % 16))
    return Layout(members, packed, packed.size + entries * entry_size)
