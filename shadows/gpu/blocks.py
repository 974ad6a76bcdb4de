"""Packs uniform blocks, by the types that their GLSL declares."""

import re
import struct
from functools import cache
from typing import Any, NamedTuple

from shadows.files import DATA, read_text

Blocks = dict[str, bytes]  # by name

BLOCK = re.compile(r"layout\(std140\) uniform (\w+) \{(.*?)\};", re.DOTALL)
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
    name, layout, members = block_layout(file)
    numbers: list[Any] = []
    for kind, member, length, _ in members:
        value = values.pop(member)
        if kind.startswith("mat"):
            numbers += value.T.ravel().tolist()
        elif length:
            numbers += [*value, *[0.0] * (4 * int(length) - len(value))]
        else:
            numbers.extend(value if kind.startswith("vec") else [value])
    assert not values, values
    return {name: layout.pack(*numbers)}


class Member(NamedTuple):
    """Of a block. Only an array has a length, and the offset is in bytes."""

    kind: str
    name: str
    length: str
    offset: int


@cache
def block_layout(file: str) -> tuple[str, struct.Struct, list[Member]]:
    ((name, body),) = BLOCK.findall(read_text(DATA / f"shaders/uniforms/{file}.glsl"))
    members, layout = [], "="
    for kind, member, length in _MEMBER.findall(body):
        alignment, codes = _TYPES[kind]
        layout += "x" * (-struct.calcsize(layout) % alignment)
        members.append(Member(kind, member, length, struct.calcsize(layout)))
        layout += codes * int(length or 1)
    return name, struct.Struct(layout + "x" * (-struct.calcsize(layout) % 16)), members
