"""A set-up is a technique with variations, written as `pcss:16/32`, `jfa:5` or `jfa:xbox`."""

import re
from dataclasses import dataclass

from shadows.errors import InputError, unknown
from shadows.settings import Changes, Overrides, Settings, changed, defaults, schedule
from shadows.techniques import DEFAULT, TECHNIQUES

_MODES: dict[str, Changes] = {
    "xbox": {"xbox.enabled": True, "image.backend": "fragment"},
    "float": {"xbox.enabled": False},
    "halves": {"shadow.half_floats": True},
    "history": {"image.history": True},
    "no-history": {"image.history": False},
    **{fit: {"shadow.fit": fit} for fit in ("receivers", "scene")},
}


@dataclass(frozen=True)
class Setup:
    """Settings, under the label that the user wrote for them."""

    label: str
    settings: Settings


def parse_setup(text: str, base: Settings, source: str = "techniques") -> Setup:
    label = "".join(text.lower().split())
    for changes, where in setup_layers(label, source, base.technique):
        base = changed(base, changes, where)
    return Setup(label, base)


def setup_layers(text: str, source: str, usual: str = DEFAULT) -> list[Overrides]:
    """The technique, and then each of its variations. `auto` takes the `usual` one's numbers."""
    technique, *variations = "".join(text.lower().split()).split(":")
    if variations:
        changed(defaults(), {"shadow.technique": technique}, source)  # it refuses an unknown one
    kind = technique if technique in TECHNIQUES else usual
    each = ((_varied(kind, variation, source), f"{source}: {text}") for variation in variations)
    return [({"shadow.technique": technique}, source), *each]


def varied(text: str, changes: Changes) -> str:
    """The set-up with these dotted settings changed, in its own notation."""
    technique, *variations = text.split(":")
    own = dict(changes)
    technique = own.pop("shadow.technique", technique)
    kept = [each for each in variations if each.partition("=")[0] not in own]
    if "shadow.technique" in changes:  # numbers meant something to the last one only
        kept = [each for each in kept if not each[:1].isdigit()]
    written = (",".join(map(str, v)) if isinstance(v, tuple | list) else v for v in own.values())
    return ":".join([technique, *kept, *map("{}={}".format, own, written)])


def _varied(technique: str, variation: str, source: str) -> Changes:
    words = _MODES | {w: c for kind in TECHNIQUES.values() for w, c in kind.variations.items()}
    if variation in words:
        return words[variation]
    key, equals, value = variation.partition("=")
    if equals:
        return {key: value}
    if not re.fullmatch(r"\d{1,9}(/\d{1,9})?", variation):
        raise InputError(f"{source}: {unknown('variation', variation, words)}")
    numbers, keys = variation.split("/"), TECHNIQUES[technique].numbers
    if len(numbers) == 1 and TECHNIQUES[technique].flood_unit_texels:
        return {"flood.steps": schedule(int(variation))}
    if len(numbers) != len(keys):
        takes = "/".join(keys) or "no such numbers"
        raise InputError(f"{source}: {technique}:{variation}: {technique} takes {takes}")
    return dict(zip(keys, numbers, strict=True))


def describe(settings: Settings) -> str:
    """The technique, its passes and its precision, in words that suit a file name too."""
    words = [settings.technique]
    if TECHNIQUES[settings.technique].flood_unit_texels:
        count = len(settings.flood.steps)
        words.append(f"{count} pass" if count == 1 else f"{count} passes")
    mode = "xbox" if settings.xbox.enabled else "halves" * settings.shadow.half_floats
    return " ".join([*words, mode]).strip()
