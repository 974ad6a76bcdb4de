"""Users' own techniques: a `.glsl` or a `.py` file, offered under the file's stem."""

import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from shadows.errors import InputError, ShadowsError
from shadows.files import locate, read_text
from shadows.gpu import shaders
from shadows.settings import CATALOG, Changes, Settings, flatten
from shadows.techniques import TECHNIQUES
from shadows.techniques.shader_file import shader_technique
from shadows.techniques.technique import Technique

_FILE = re.compile(r"\s*(.+?\.(?:glsl|py))\s*(:.*)?", re.IGNORECASE)  # and a set-up's variations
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
    name = re.sub(r"[^\w-]+", "_", path.stem.lower())
    if named_by and path.suffix.lower() == ".py":
        if name in offered():
            return name
        raise InputError(
            f"{named_by}: its technique {path} is Python, which a file cannot run; "
            f'if you trust it, add --plugin "{path}"'
        )
    taken = {"auto", "light", "camera", *TECHNIQUES, *Settings.known_keys()} - offered().keys()
    if name in taken:
        raise InputError(f"{path}: the name {name!r} is taken; rename the file")
    path = locate(Path(), str(path))
    kind = _load(path.absolute(), name, read_text(path))
    own = TECHNIQUES[name].options if name in TECHNIQUES else None
    section = kind.options.section if kind.options else ""
    if section in Settings.known_keys() and CATALOG.sections.get(section, 0) is not own:
        raise InputError(f"{path}: the section {section!r} is taken; give its options another")
    TECHNIQUES[name] = kind
    shaders.FOLDERS[:] = dict.fromkeys([path.absolute().parent, *shaders.FOLDERS])
    return name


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
    for method in ("__init__", "resolve", "restart"):
        setattr(kind, method, _blaming(path, getattr(kind, method)))
    return kind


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
