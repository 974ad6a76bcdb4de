"""Finding, reading and writing files."""

import hashlib
import os
import tomllib
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import charset_normalizer

from shadows.errors import InputError
from shadows.limits import MAX_TOML_BYTES

_PACKAGE = Path(__file__).parent
# shaders/, assets/ and config.toml lie inside the package in a wheel, and beside it in a clone.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


Digests = dict[Path, str]  # of each file's bytes; empty for one that could not be read
_NOTED: ContextVar[tuple[Digests, ...]] = ContextVar("noted", default=())


@contextmanager
def noting_reads() -> Iterator[Digests]:
    """Gathers the files that are read in here, so that a later change to one can be noticed."""
    digests: Digests = {}
    token = _NOTED.set((*_NOTED.get(), digests))
    try:
        yield digests
    finally:
        _NOTED.reset(token)


def folded(name: str) -> str:
    """What stays of a name in any letter case and any Unicode form."""
    return unicodedata.normalize("NFKC", name).casefold()


def locate(folder: Path, written: str) -> Path:
    """The file that `written` means on Windows too: either slash, any letter case or form."""
    path = folder
    for part in Path(written.replace("\\", "/")).parts:
        twins = []
        with suppress(OSError, ValueError):  # reading the path reports what is wrong with it
            if not (path / part).exists():
                twins = sorted(p.name for p in path.iterdir() if folded(p.name) == folded(part))
        if len(twins) > 1:
            raise InputError(f"{path / part}: could mean {' or '.join(twins)}")
        path /= twins[0] if twins else part
    return path


def read_bytes(path: Path, limit: int) -> bytes:
    """The whole file, unless it is larger than `limit` bytes."""
    data = None
    try:
        size = path.stat().st_size
        if size > limit:
            raise InputError(f"{path}: {size >> 20} MiB is past the limit of {limit >> 20} MiB")
        data = path.read_bytes()
        return data
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{str(path)!r}: cannot read it: no file can have this name") from error
    finally:
        if noted := _NOTED.get():
            digest = "" if data is None else hashlib.sha256(data).hexdigest()
            for digests in noted:
                digests[path.absolute()] = digest


def decode(data: bytes, source: object) -> str:
    """Text, in any of the encodings that editors save."""
    text = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if text is None:
        raise InputError(f"{source}: not a text file; save it as UTF-8")
    return str(text)


def read_text(path: Path) -> str:
    """A file that people type, such as a scene or a shader."""
    return decode(read_bytes(path, MAX_TOML_BYTES), path)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A scratch file beside `path`, gone afterwards. Failures are reported under `path`."""
    if "\0" in str(path):
        raise InputError(f"{str(path)!r}: cannot write it: no file can have this name")
    draft = Path(os.path.realpath(path)).parent / f".{uuid.uuid4().hex}.part"
    try:
        if path.is_dir():
            raise InputError(f"{path}: cannot write it: it is a folder")
        draft.parent.mkdir(parents=True, exist_ok=True)
        yield draft
    except FileExistsError as error:
        raise InputError(f"{path}: cannot write it: {error.filename} is not a folder") from error
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def check_writable(path: Path) -> None:
    """Fails now, and not after a long render, if `path` cannot be written."""
    with _draft(path) as draft:
        draft.touch()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`, or of what `path` links to."""
    with _draft(path) as draft:
        yield draft
        draft.replace(os.path.realpath(path))


def write_bytes(path: Path, data: bytes) -> None:
    """Writes the whole file or leaves the old one as it was."""
    with replacing(path) as draft:
        draft.write_bytes(data)


def path_from(folder: Path, path: Path) -> str:
    """The relative way to `path`, or its absolute name if it is on another of Windows's drives."""
    with suppress(ValueError):
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    return path.resolve().as_posix()


def unused_path(folder: Path, stem: str, suffix: str = "") -> Path:
    """The first of stem-001, stem-002, … that does not exist."""
    number = 1
    while os.path.lexists(path := folder / f"{stem}-{number:03}{suffix}"):
        number += 1
    return path
