"""Builds settings in layers: the defaults, then a scene's, a file's and single changes."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from shadows.errors import InputError, unknown
from shadows.files import DATA, read_toml
from shadows.settings.catalog import CATALOG
from shadows.settings.tables import Settings
from shadows.validation import fold_keys, validate

Changes = Mapping[str, Any]  # nested tables, dotted keys, or both
Overrides = tuple[Changes, object]  # changes, and the source that their errors name


def read_defaults() -> Settings:
    path = DATA / "config.toml"
    settings = validate(Settings, table := read_toml(path), path)
    assert settings.model_extra is not None
    for section in settings.model_extra.keys() - table.keys():  # of a user's own technique
        del settings.model_extra[section]
    return settings


defaults = cache(read_defaults)


def flatten(table: Changes) -> dict[str, Any]:
    """The table with one dotted, lower-case key for each value."""
    flat: dict[str, Any] = {}
    for key, value in fold_keys(table).items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{inner}": leaf for inner, leaf in flatten(value).items()}
        else:
            flat[key] = value
    return flat


def changed(settings: Settings, changes: Changes, source: object = "settings") -> Settings:
    """`settings` with `changes` laid over them. Errors name `source`."""
    data = settings.model_dump()
    for section in CATALOG.sections.keys() - data.keys():  # of a technique offered since
        data[section] = validate(CATALOG.sections[section], {}, section).model_dump()
    known = flatten(data)
    try:
        flat = flatten(changes)
    except ValueError as error:
        raise InputError(f"{source}: {error}") from error
    for key, value in flat.items():
        if key not in known:
            raise InputError(f"{source}: {unknown('setting', key, known)}")
        *sections, name = key.split(".")
        table = data
        for section in sections:
            table = table[section]
        table[name] = value
    result = validate(Settings, data, source)
    if result.technique not in CATALOG.techniques:
        raise InputError(f"{source}: {unknown('technique', result.technique, CATALOG.techniques)}")
    truths = [name for name, kind in CATALOG.techniques.items() if kind.progressive]
    if result.lab.truth not in truths:
        raise InputError(f"{source}: lab.truth: {unknown('truth', result.lab.truth, truths)}")
    return result


def layered(layers: Sequence[Overrides]) -> Settings:
    """The defaults with each layer laid over them in turn."""
    settings = defaults() if layers else changed(defaults(), {})
    for changes, source in layers:
        settings = changed(settings, changes, source)
    return settings
