"""GLSL files with includes, and programs that take their uniforms from a mapping."""

import re
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.errors import InputError
from shadows.files import DATA, read_text
from shadows.gpu.passes import Uniforms

_INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]+)"')
_WRAPPERS = "gpu/kernel."
# Mesa writes "0:12(5): error: …", NVIDIA "0(12) : error …" and the others "ERROR: 0:12: …".
_LOGGED_ERROR = re.compile(r"^(?!.*warning)\D*0[:(](\d+)[^:\n]*:(.*)", re.IGNORECASE | re.MULTILINE)
_SAMPLERS = 0x8B5E, 0x8DD2  # sampler2D and usampler2D


FOLDERS: list[Path] = []  # of users' own techniques, searched after shaders/


class Source(NamedTuple):
    """A stage's GLSL with its includes resolved."""

    text: str
    origins: list[str]  # of each line, as `file:row`


class UnsuppliedError(InputError, KeyError):
    """A shader reads a uniform that nothing sets."""

    __str__ = InputError.__str__


def assemble(
    files: list[str],
    version: int,
    defines: Mapping[str, int],
    stand_ins: Mapping[str, str] | None = None,
) -> Source:
    """One source from `files`. Each file is included once, so the files need no guards."""
    lines = [f"#version {version} core"]
    lines += [f"#define {name} {int(value)}" for name, value in defines.items()]
    origins = [_author(files)] * len(lines)
    included: set[str] = set()

    def include(name: str, origin: str) -> None:
        name = (stand_ins or {}).get(name, name)
        if name in included:
            return
        included.add(name)
        if not stamp(name):
            raise InputError(f"{origin}: there is no shader {name!r}")
        for row, line in enumerate(_lines(stamp(name)), start=1):
            if match := _INCLUDE.match(line):
                include(match[1], f"{name}:{row}")
            else:
                lines.append(line)
                origins.append(f"{name}:{row}")

    for name in files:
        include(name, _author(files))
    return Source("\n".join(lines), origins)


def stamp(name: str) -> tuple[Path, int, int] | None:
    """The file that a name stands for, with its time and size. A released alias comes first."""
    for folder in (DATA / "shaders/released", DATA / "shaders", *FOLDERS):
        with suppress(OSError, ValueError):
            status = (folder / name).stat()
            return folder / name, status.st_mtime_ns, status.st_size
    return None


@lru_cache(512)
def _lines(stamped: tuple[Path, int, int]) -> list[str]:
    text = read_text(stamped[0])
    return text.encode("ascii", "replace").decode().splitlines()  # some drivers insist


def _author(files: Sequence[str]) -> str:
    """The file to blame for what has no line. The wrappers round a kernel never are."""
    return next((name for name in files if not name.startswith(_WRAPPERS)), files[0])


def first_mistake(log: str, source: Source) -> str:
    """The first error of a compiler's log, under the file and row that hold it, and that row."""
    if not (match := _LOGGED_ERROR.search(log)):
        cause = " ".join(log.rpartition("===")[2].split()).removeprefix("error: ")
        return f"{source.origins[0]}: {cause}"
    number = min(max(int(match[1]), 1), len(source.origins)) - 1
    own = (n for n in range(number, -1, -1) if not source.origins[n].startswith(_WRAPPERS))
    number = next(own, number)  # an unclosed brace shows only in the wrapper that follows
    row = source.text.split("\n")[number].strip()
    return (
        f"{source.origins[number]}: {match[2].strip().removeprefix('error: ')}"
        + f", in: {row}" * bool(row)
    )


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
    """A linked program. It takes what it needs from a mapping."""

    def __init__(self, handle: moderngl.Program | moderngl.ComputeShader, name: str = "") -> None:
        self.handle: Any = handle
        self.name = name
        self.stamps: dict[str, object] = {}  # of the files that it was compiled from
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
            try:
                value = uniforms[name]
            except KeyError:
                raise UnsuppliedError(f"{self.name}: nothing sets its uniform {name!r}") from None
            if sent[name] != value:
                try:
                    self._values[name](value)
                except (struct.error, TypeError, moderngl.Error) as error:
                    raise InputError(
                        f"{self.name}: its uniform {name!r} has the wrong type"
                    ) from error
                sent[name] = value


def stale(programs: Iterable[Program]) -> set[Program]:
    """Those that have a file which has changed since they were compiled."""
    now = cache(stamp)
    return {p for p in programs if any(now(name) != then for name, then in p.stamps.items())}
