"""Users' own techniques: a `.glsl` or a `.py` file, offered under the file's stem."""

import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from types import ModuleType
from typing import Any

from shadows.errors import InputError, ShadowsError
from shadows.files import folded, locate, read_text
from shadows.gpu import shaders
from shadows.gpu.passes import Pass
from shadows.settings import CATALOG, Changes, Settings, flatten
from shadows.techniques import TECHNIQUES
from shadows.techniques.inputs import VISIBILITY
from shadows.techniques.shader_file import shader_technique
from shadows.techniques.technique import Technique

_FILE = re.compile(r"\s*(.+?\.(?:glsl|py))\s*(:.*)?", re.IGNORECASE)  # and a set-up's variations
_MOST_COMMAS = 8  # in one path
NAMING_KEYS = ("shadow.technique", "split.right")


@contextmanager
def offering(unless_it_works: bool = False) -> Iterator[None]:
    """What is offered in here is withdrawn afterwards: always, or only after a failure."""
    techniques, folders = dict(TECHNIQUES), list(shaders.FOLDERS)
    try:
        yield
        if unless_it_works:
            techniques, folders = dict(TECHNIQUES), list(shaders.FOLDERS)
    finally:
        for name in TECHNIQUES.keys() - techniques.keys():
            del TECHNIQUES[name]
        TECHNIQUES.update(techniques)
        shaders.FOLDERS[:] = folders


def offered() -> dict[str, Path]:
    return {name: kind.file for name, kind in TECHNIQUES.items() if kind.file}


def in_use(settings: Settings) -> dict[str, Path]:
    """Those that the settings name."""
    names = {settings.get(key).partition(":")[0] for key in NAMING_KEYS}
    return {name: path for name, path in offered().items() if name in names}


def offer(path: Path, named_by: object = None) -> str:
    """Adds the file's technique to the table, and returns its name.

    Python runs only if the user has named it. If a file has, `named_by` is that file.
    """
    path = locate(Path(), str(path))
    whole = Path(os.path.abspath(path))  # noqa: PTH100  (includes lie beside a link, not its target)
    known = {file.resolve(): name for name, file in offered().items()}
    if named_by and path.suffix.lower() == ".py":
        if name := known.get(whole.resolve()) or stand_in(path):
            return name
        raise InputError(
            f"{named_by}: its technique {path} is Python, which a file cannot run; "
            f'if you trust it, add --plugin "{path}"'
        )
    name = known.get(whole.resolve()) or _free_name(whole)
    kind = _load(whole, name, read_text(path))
    own = TECHNIQUES.get(name)
    section = kind.options.section if kind.options else ""
    is_its_own = own and own.options and CATALOG.sections.get(section) is own.options
    if section in Settings.known_keys() and not is_its_own:
        raise InputError(f"{path}: the section {section!r} is taken; give its options another")
    kind.is_users_choice = not named_by or bool(own and own.is_users_choice)
    TECHNIQUES[name] = kind
    shaders.FOLDERS[:] = dict.fromkeys([whole.parent, *shaders.FOLDERS])
    return name


def stand_in(path: Path) -> str | None:
    """The technique that the user has offered under this file's name: at best, this very file."""
    files = {n: f for n, f in offered().items() if TECHNIQUES[n].is_users_choice}
    twins = [name for name, file in files.items() if folded(file.name) == folded(path.name)]
    return min(twins, key=lambda name: files[name].resolve() != path.resolve(), default=None)


def plain_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text.lower())


def _free_name(path: Path) -> str:
    """Its stem; or if another file has that, with its folder's name and then a number."""
    stem = plain_name(path.stem)
    taken = {"auto", "light", "camera", *TECHNIQUES, *Settings.known_keys()}
    if stem in taken - offered().keys():
        raise InputError(f"{path}: the name {stem!r} is taken; rename the file")
    longer = f"{stem}-{plain_name(path.parent.name)}"
    names = chain([stem, longer], (f"{longer}-{number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def split_setups(listed: str) -> list[str]:
    """Splits at commas, but not at those in brackets or in the path of a file that exists."""
    pieces, setups = re.split(r",(?![^\[]*\])", listed), []
    while pieces:
        longer = range(min(len(pieces), _MOST_COMMAS), 1, -1)
        taken = next((n for n in longer if _names_a_file(",".join(pieces[:n]))), 1)
        setups.append(",".join(pieces[:taken]))
        del pieces[:taken]
    return setups


def _names_a_file(setup: str) -> bool:
    match = _FILE.fullmatch(setup)
    return bool(match and "," not in (match[2] or "") and os.path.isfile(locate(Path(), match[1])))  # noqa: PTH113


def named(setup: str, named_by: Path | None = None) -> str:
    """The set-up with its file, if it has one, offered and replaced by its name."""
    if not (match := _FILE.fullmatch(setup)):
        return setup
    path = locate(named_by.parent if named_by else Path(), match[1])
    return offer(path, named_by) + (match[2] or "")


def with_names(changes: Changes, named_by: Path | None = None) -> Changes:
    """The same for the settings that hold set-ups."""
    try:
        flat = flatten(changes)
    except ValueError:  # `changed` says what is wrong with them
        return changes
    files = {key: str(flat[key]) for key in NAMING_KEYS if _FILE.fullmatch(str(flat.get(key)))}
    return flat | {key: named(each, named_by) for key, each in files.items()} if files else changes


@lru_cache(32)
def _load(path: Path, name: str, text: str) -> type[Technique]:
    is_python = path.suffix.lower() == ".py"
    kind = _python_technique(path, name, text) if is_python else shader_technique(path, name, text)
    kind.file = path
    return kind


def _python_technique(path: Path, name: str, text: str) -> type[Technique]:
    module = sys.modules[f"shadows_plugin_{name}"] = ModuleType(f"shadows_plugin_{name}")
    module.__file__ = str(path)
    _blaming(path, lambda: exec(compile(text, path, "exec"), vars(module)))()
    classes = (each for each in vars(module).values() if isinstance(each, type))
    own = [c for c in classes if issubclass(c, Technique) and c.__module__ == module.__name__]
    if not own:
        raise InputError(f"{path}: it defines no subclass of Technique")
    kind = own[-1]
    if kind.options and not hasattr(kind.options, "section"):
        kind.options.section = name
    kind.uses_atlas = vars(kind).get("uses_atlas", False)  # a parent's shaders vouch for no others
    declare = kind.__init__

    def declare_and_check(technique: Technique, settings: Settings) -> None:
        declare(technique, settings)
        for listed in ("light_passes", "camera_passes"):
            setattr(technique, listed, _own_passes(path, listed, getattr(technique, listed)))
        written = {target.name for step in technique.camera_passes for target in step.targets}
        if VISIBILITY.name not in written:
            raise InputError(f"{path}: camera_passes: none of them writes VISIBILITY")

    setattr(kind, "__init__", declare_and_check)  # noqa: B010
    for method in ("__init__", "resolve", "restart"):
        setattr(kind, method, _blaming(path, getattr(kind, method)))
    return kind


def _own_passes(path: Path, listed: str, passes: object) -> list[Pass]:
    """With the whole path of each shader that lies beside the file, which no other can mean."""
    if not (isinstance(passes, list | tuple) and all(isinstance(each, Pass) for each in passes)):
        raise InputError(f"{path}: {listed}: must be a list of Pass (got {passes!r:.60})")
    return [replace(step, shader=shaders.find(step.shader, [path.parent])) for step in passes]


def _blaming(path: Path, function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, with any failure turned into one line that names the file's row."""

    def guarded(*args: Any) -> Any:
        try:
            return function(*args)
        except ShadowsError:
            raise
        except Exception as error:
            rows = [
                f.lineno
                for f in traceback.extract_tb(error.__traceback__)
                if f.filename == str(path)
            ]
            row = getattr(error, "lineno", None) or (rows or [1])[-1]
            raise InputError(f"{path}:{row}: {type(error).__name__}: {error}") from error

    return guarded
