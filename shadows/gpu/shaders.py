"""GLSL files with includes, and the programs that are linked from them."""

import os
import re
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import moderngl

from shadows.errors import InputError
from shadows.files import DATA, locate, read_text
from shadows.gpu.passes import Uniforms
from shadows.gpu.state import State

_INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]+)"')
_WRAPPERS = "gpu/"
# Mesa writes "0:12(5): error: …", NVIDIA "0(12) : error …" and the others "ERROR: 0:12: …".
_LOGGED_ERROR = re.compile(r"^(?!.*warning)\D*0[:(](\d+)[^:\n]*:(.*)", re.IGNORECASE | re.MULTILINE)
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(?:el)?if\b(.*?)(?://|/\*|$)", re.MULTILINE)
_MACRO = re.compile(r"\b(?!defined\b|GL_|__)[A-Za-z_]\w*")
_SETTLED = re.compile(r"^[ \t]*#.*?\b(?:define|ifn?def)\s+(\w+)|\bdefined\W+(\w+)", re.MULTILINE)
_SAMPLERS = 0x8B5E, 0x8DD2  # sampler2D and usampler2D


FOLDERS: list[Path] = []  # of users' own techniques


class Source(NamedTuple):
    """A stage's GLSL with its includes resolved."""

    text: str
    origins: list[str]  # of each line, as `file:row`
    files: frozenset[str] = frozenset()


def assemble(
    files: list[str],
    version: int,
    defines: Mapping[str, int],
    stand_ins: Mapping[str, str] | None = None,
) -> Source:
    """One source from `files`. Each file is included once, so the files need no guards."""
    lines: list[str] = []
    origins: list[str] = []
    included: set[str] = set()

    def include(name: str, origin: str, folders: Sequence[Path]) -> None:
        name = find((stand_ins or {}).get(name, name), folders)
        if name in included:
            return
        included.add(name)
        if not stamp(name):
            raise InputError(f"{origin}: there is no shader {name!r}")
        for row, line in enumerate(_lines(stamp(name)), start=1):
            if match := _INCLUDE.match(line):
                include(match[1], f"{name}:{row}", [*folders, Path(name).parent])
            else:
                lines.append(line)
                origins.append(f"{name}:{row}")

    for name in files:
        own = sorted((each for each in FOLDERS if Path(name).is_relative_to(each)), reverse=True)
        include(name, _author(files), own)
    body = "\n".join(lines)
    header = [f"#version {version} core"]
    header += [f"#define {name} {int(value)}" for name, value in defines.items()]
    for name in sorted(_unset_switches(body) - defines.keys()):
        header += f"#ifndef {name}", f"#define {name} 0", "#endif"
    origins = [_author(files)] * len(header) + origins
    return Source("\n".join([*header, body]), origins, frozenset(included))


def _unset_switches(text: str) -> set[str]:
    """The macros that an `#if` tests, and that the text neither defines nor asks `defined` about.

    C takes those for 0, and so does Mesa. GLSL calls them an error: Apple and WebGL refuse them.
    """
    tested = _MACRO.findall(" ".join(_CONDITION.findall(text)))
    return set(tested) - {defined or asked for defined, asked in _SETTLED.findall(text)}


def find(name: str, folders: Sequence[Path]) -> str:
    """The name itself if shaders/ has it, or else its whole path in the first folder that does."""
    paths = (os.path.normpath(locate(folder, name)) for folder in folders if folder.is_absolute())
    return name if not name or stamp(name) else next(filter(stamp, paths), name)


def stamp(name: str) -> tuple[Path, int, int] | None:
    """The file that a name stands for, with its time and size."""
    with suppress(OSError, ValueError):
        status = (path := DATA / "shaders" / name).stat()
        return path, status.st_mtime_ns, status.st_size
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
    """A linked program, and the names of its inputs, blocks, samplers and loose uniforms."""

    def __init__(
        self, handle: moderngl.Program | moderngl.ComputeShader, name: str, state: State
    ) -> None:
        self.handle: Any = handle
        self._state = state
        self.name, self.is_compute = name, isinstance(handle, moderngl.ComputeShader)
        self.stamps: dict[str, object] = {}  # of the files that it was compiled from
        self.blocks = [name for name in handle if isinstance(handle[name], moderngl.UniformBlock)]
        self.inputs = {name for name in handle if isinstance(handle[name], moderngl.Attribute)}
        self.samplers: dict[str, int] = {}  # and the texture unit of each
        self.uniforms: dict[str, Callable[[Any], None]] = {}  # and what writes each
        uniforms = (name for name in handle if isinstance(handle[name], moderngl.Uniform))
        for name in uniforms:
            member: Any = handle[name]
            if name == "target_image":  # kernel.comp binds it
                continue
            if member.gl_type in _SAMPLERS:
                member.value = self.samplers[name] = state.unit_for(name, self.samplers.values())
            else:
                self.uniforms[name] = _writer(member)
        self._sent: dict[str, object] = dict.fromkeys(self.uniforms)

    def bind(self, values: Uniforms) -> None:
        """Binds every sampler, and sets every loose uniform that does not hold its value yet."""
        name, bound, sent = "", self._state.textures, self._sent
        try:
            for name, unit in self.samplers.items():
                if bound[unit] is not (texture := values[name]):
                    texture.use(unit)
                    bound[unit] = texture
            for name, write in self.uniforms.items():
                if sent[name] != (value := values[name]):
                    write(value)
                    sent[name] = value
        except KeyError:
            raise InputError(f"{self.name}: its pass does not set the uniform {name!r}") from None
        except (struct.error, TypeError, moderngl.Error) as error:
            raise InputError(f"{self.name}: its uniform {name!r} has the wrong type") from error


def stale(programs: Iterable[Program]) -> set[Program]:
    """Those that have a file which has changed since they were compiled."""
    now = cache(stamp)
    return {p for p in programs if any(now(name) != then for name, then in p.stamps.items())}
