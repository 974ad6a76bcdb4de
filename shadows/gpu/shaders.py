"""GLSL files with includes, and programs that take their uniforms from a mapping."""

import re
from collections.abc import Mapping
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.files import DATA
from shadows.gpu.passes import Uniforms

_INCLUDE = re.compile(r'#include "(.+)"')
_SAMPLER_2D = 0x8B5E


def assemble(files: list[str], version: int, defines: Mapping[str, int]) -> tuple[str, list[str]]:
    """One source from `files`, and the file behind each source number in the compiler's errors.

    Each file is included once, so the files need no guards.
    """
    lines = [f"#version {version} core"]
    lines += [f"#define {name} {int(value)}" for name, value in defines.items()]
    included: list[str] = []

    def include(name: str) -> None:
        if name in included:
            return
        number = len(included)
        included.append(name)
        lines.append(f"#line 1 {number}")
        text = (DATA / "shaders" / name).read_text(encoding="utf-8")
        for row, line in enumerate(text.splitlines(), start=1):
            if match := _INCLUDE.match(line):
                include(match[1])
                lines.append(f"#line {row + 1} {number}")
            else:
                lines.append(line.encode("ascii", "replace").decode())  # some drivers insist

    for name in files:
        include(name)
    return "\n".join(lines), included


def matrix_bytes(matrix: NDArray[np.float64]) -> bytes:
    """A matrix that multiplies column vectors, as GLSL stores it."""
    return matrix.astype(np.float32).tobytes(order="F")


class Program:
    """A linked program. It takes what it needs from a mapping; a missing name is a KeyError."""

    def __init__(self, handle: moderngl.Program | moderngl.ComputeShader) -> None:
        self.handle: Any = handle
        self._values: dict[str, Any] = {}
        self._samplers: list[str] = []
        self._sent: dict[str, object] = {}
        uniforms = (name for name in handle if isinstance(handle[name], moderngl.Uniform))
        for name in uniforms:
            member: Any = handle[name]
            if name == "target_image":  # kernel.comp binds it
                continue
            if member.gl_type == _SAMPLER_2D:
                member.value = len(self._samplers)
                self._samplers.append(name)
            else:
                self._values[name] = member

    def bind(self, uniforms: Uniforms) -> None:
        for unit, name in enumerate(self._samplers):
            uniforms[name].use(unit)
        for name, member in self._values.items():
            value = uniforms[name]
            if self._sent.get(name) != value:
                self._sent[name] = value
                if isinstance(value, bytes):
                    member.write(value)
                else:
                    member.value = value
