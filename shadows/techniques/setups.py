"""A set-up is a technique with variations, written as `pcss:16/32`, `jfa:5` or `jfa:xbox`."""

import re
from dataclasses import dataclass

from shadows.errors import InputError, unknown
from shadows.settings import Changes, Settings, changed, schedule
from shadows.techniques import TECHNIQUES

_MODES: dict[str, Changes] = {
    "xbox": {"xbox.enabled": True, "image.backend": "fragment"},
    "float": {"xbox.enabled": False},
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
    technique, *variations = label.split(":")
    settings = changed(base, {"shadow.technique": technique}, source)
    for variation in variations:
        settings = changed(
            settings, _varied(settings.technique, variation, source), f"{source}: {label}"
        )
    return Setup(label, settings)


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
    """The technique, its passes and Xbox mode, in words that suit a file name too."""
    words = [settings.technique]
    if TECHNIQUES[settings.technique].flood_unit_texels:
        count = len(settings.flood.steps)
        words.append(f"{count} pass" if count == 1 else f"{count} passes")
    return " ".join([*words, "xbox"] if settings.xbox.enabled else words)
