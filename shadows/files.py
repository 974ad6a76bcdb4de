"""Finding, reading and writing files."""

import hashlib
import os
import shutil
import tomllib
import unicodedata
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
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


def _home() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111  (Path.home raises if there is none)


def locate(folder: Path, written: str) -> Path:
    """The file that `written` means on Windows too: either slash, any letter case or form."""
    path, parts = folder, Path(written.replace("\\", "/")).parts
    if parts[:1] == ("~",) and not (folder / "~").exists():
        path, parts = _home(), parts[1:]
    for part in parts:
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


def check_replaceable(path: Path) -> None:
    """Refuses a file that is read-only, or that has been read inside `noting_reads`."""
    if not path.exists():
        return
    if not path.is_file():
        kind = "a folder" if path.is_dir() else "no plain file"
        raise InputError(f"{path}: cannot write it: it is {kind}")
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(f"{path}: it is read-only, so it is not replaced")
    read = (each for digests in _NOTED.get() for each, digest in digests.items() if digest)
    if any(each.exists() and path.samefile(each) for each in read):
        raise InputError(f"{path}: it is an input, so it is not replaced; choose another with -o")


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A scratch file beside `path`, gone afterwards. Failures are reported under `path`."""
    if "\0" in str(path):
        raise InputError(f"{str(path)!r}: cannot write it: no file can have this name")
    draft = Path(os.path.realpath(path)).parent / f".{uuid.uuid4().hex}.part"
    try:
        check_replaceable(path)
        draft.parent.mkdir(parents=True, exist_ok=True)
        yield draft
    except FileExistsError as error:
        raise InputError(f"{path}: cannot write it: {error.filename} is not a folder") from error
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _put_in_place(draft: Path, path: Path) -> None:
    """The draft takes the place and the mode of `path`, or of what `path` links to."""
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(os.path.realpath(path))


def check_writable(path: Path) -> None:
    """Fails now, and not after a long render, if `path` cannot or must not be written."""
    with _draft(path) as draft:
        draft.touch()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`."""
    with _draft(path) as draft:
        yield draft
        _put_in_place(draft, path)


def write_bytes(path: Path, data: bytes) -> None:
    """Writes the whole file or leaves the old one as it was."""
    with replacing(path) as draft:
        draft.write_bytes(data)


def write_all(files: Mapping[Path, bytes], obsolete: Sequence[Path] = ()) -> None:
    """Writes all the files and deletes the obsolete ones, or changes nothing."""
    with ExitStack() as scratch:
        drafts = {}
        for path, data in files.items():
            drafts[path] = scratch.enter_context(_draft(path))
            drafts[path].write_bytes(data)
        for path in obsolete:
            check_replaceable(path)

        def finish() -> None:
            for path in obsolete:
                path.unlink(missing_ok=True)
            for path, draft in drafts.items():
                if draft.exists():
                    _put_in_place(draft, path)

        try:
            finish()
        except KeyboardInterrupt:
            finish()
            raise


def path_from(folder: Path, path: Path) -> str:
    """The way to `path` for a file that may be shared: never absolute, and with no user's name."""
    folder, path, home = folder.resolve(), path.resolve(), _home().resolve()
    if path.is_relative_to(home) and not folder.is_relative_to(home):
        return Path("~", path.relative_to(home)).as_posix()
    with suppress(ValueError):
        return Path(os.path.relpath(path, folder)).as_posix()
    return path.name  # it is on another of Windows's drives


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """The shortest end of each path that tells it from the others."""
    parts = [path.absolute().parts[1:] for path in paths]

    def name(own: tuple[str, ...]) -> str:
        ends = (own[-n:] for n in range(1, len(own) + 1))
        unique = (e for e in ends if all(p == own or p[-len(e) :] != e for p in parts))
        return "/".join(next(unique, own))

    return list(map(name, parts))


def unused_path(folder: Path, stem: str, suffix: str = "") -> Path:
    """The first of stem-001, stem-002, … that does not exist."""
    number = 1
    while os.path.lexists(path := folder / f"{stem}-{number:03}{suffix}"):
        number += 1
    return path
