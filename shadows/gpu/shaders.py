"""GLSL files with includes, and programs that take their uniforms from a mapping."""

import re
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.files import DATA, read_bytes
from shadows.gpu.passes import Uniforms
from shadows.limits import MAX_TOML_BYTES

_INCLUDE = re.compile(r'#include "(.+)"')
# Mesa writes "0:12(5): error: …", NVIDIA "0(12) : error …" and the others "ERROR: 0:12: …".
_LOGGED_ERROR = re.compile(r"^(?!.*warning)\D*0[:(](\d+)[^:\n]*:(.*)", re.IGNORECASE | re.MULTILINE)
_SAMPLERS = 0x8B5E, 0x8DD2  # sampler2D and usampler2D


def assemble(files: list[str], version: int, defines: Mapping[str, int]) -> tuple[str, list[str]]:
    """One source from `files`, and for each of its lines where it came from, as `file:row`.

    Each file is included once, so the files need no guards.
    """
    lines = [f"#version {version} core"]
    lines += [f"#define {name} {int(value)}" for name, value in defines.items()]
    origins = [files[-1]] * len(lines)
    included: set[str] = set()

    def include(name: str) -> None:
        if name in included:
            return
        included.add(name)
        for row, line in enumerate(_source(name).splitlines(), start=1):
            if match := _INCLUDE.match(line):
                include(match[1])
            else:
                lines.append(line.encode("ascii", "replace").decode())  # some drivers insist
                origins.append(f"{name}:{row}")

    for name in files:
        include(name)
    return "\n".join(lines), origins


def _source(name: str) -> str:
    """A file of shaders/, or else the alias of one that has moved since it was released."""
    path, alias = DATA / "shaders" / name, DATA / "shaders" / "released" / name
    return read_bytes(alias if alias.is_file() else path, MAX_TOML_BYTES).decode("utf-8-sig")


def first_mistake(log: str, origins: Sequence[str]) -> str:
    """The first error of a compiler's log, under the file and row that hold it."""
    if match := _LOGGED_ERROR.search(log):
        return f"{origins[min(int(match[1]), len(origins)) - 1]}: {match[2].strip()}"
    return f"{origins[0]}: {' '.join(log.split())}"


def matrix_bytes(matrix: NDArray[Any]) -> bytes:
    """A matrix that multiplies column vectors, as GLSL stores it."""
    return matrix.astype(np.float32).tobytes("F")


def _writer(member: Any) -> Callable[[Any], None]:
    """Sets a uniform from bytes, a number or a tuple, in half the time of moderngl's `value`."""
    pack, write = struct.Struct(member.fmt).pack, member.write
    if member.array_length > 1:
        return lambda value: (
            write(value) if type(value) is bytes else setattr(member, "value", value)
        )
    if member.dimension == 1:
        return lambda value: write(pack(value))
    return lambda value: write(value if type(value) is bytes else pack(*value))


class Program:
    """A linked program. It takes what it needs from a mapping; a missing name is a KeyError."""

    def __init__(self, handle: moderngl.Program | moderngl.ComputeShader) -> None:
        self.handle: Any = handle
        self.samplers: list[str] = []  # by texture unit
        self._values: dict[str, Callable[[Any], None]] = {}
        uniforms = (name for name in handle if isinstance(handle[name], moderngl.Uniform))
        for name in uniforms:
            member: Any = handle[name]
            if name == "target_image":  # kernel.comp binds it
                continue
            if member.gl_type in _SAMPLERS:
                member.value = len(self.samplers)
                self.samplers.append(name)
            else:
                self._values[name] = _writer(member)
        self.uniforms = frozenset(self._values)  # all but the samplers
        self._sent: dict[str, object] = dict.fromkeys(self._values)

    def bind(self, uniforms: Uniforms, names: Iterable[str] | None = None) -> None:
        """Binds every sampler, and sends the uniforms with these `names`, or else all."""
        for unit, name in enumerate(self.samplers):
            uniforms[name].use(unit)
        self.send(uniforms, self.uniforms if names is None else names)

    def send(self, uniforms: Uniforms, names: Iterable[str]) -> None:
        """Sets these uniforms, unless they hold their values already."""
        sent = self._sent
        for name in names:
            value = uniforms[name]
            if sent[name] != value:
                sent[name] = value
                self._values[name](value)
