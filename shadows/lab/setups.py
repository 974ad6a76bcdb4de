"""A set-up is a technique with variations, written as `pcss:16/32`, `jfa:5` or `jfa:xbox`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from shadows.errors import InputError, unknown
from shadows.settings import MAX_PASSES, Changes, Settings, changed, schedule
from shadows.techniques import CLASSIC, TECHNIQUES

_SURVEY_PASSES = (1, 2, 3, 5, 9)
_MODES: dict[str, Changes] = {
    "xbox": {"xbox.enabled": True, "image.backend": "fragment"},
    "float": {"xbox.enabled": False},
    **{fit: {"shadow.fit": fit} for fit in ("receivers", "scene")},
}


@dataclass(frozen=True)
class Setup:
    """Settings, under the label that the user wrote for them."""

    label: str
    settings: Settings


def parse_setup(text: str, base: Settings) -> Setup:
    label = "".join(text.lower().split())
    technique, *variations = label.split(":")
    settings = changed(base, {"shadow.technique": technique}, "techniques")
    for variation in variations:
        settings = changed(settings, _varied(settings.technique, variation), f"techniques: {label}")
    return Setup(label, settings)


def parse_setups(texts: Sequence[str], base: Settings) -> list[Setup]:
    setups = (parse_setup(text, base) for text in texts)
    return list({setup.label: setup for setup in setups}.values())


def _varied(technique: str, variation: str) -> Changes:
    words = _MODES | {w: c for kind in TECHNIQUES.values() for w, c in kind.variations.items()}
    if variation in words:
        return words[variation]
    if not re.fullmatch(r"\d{1,9}(/\d{1,9})?", variation):
        raise InputError(f"techniques: {unknown('variation', variation, words)}")
    numbers, keys = variation.split("/"), TECHNIQUES[technique].numbers
    if len(numbers) == 1 and TECHNIQUES[technique].flood_unit_texels:
        return {"flood.steps": schedule(int(variation))}
    if len(numbers) != len(keys):
        takes = "/".join(keys) or "no such numbers"
        raise InputError(f"techniques: {technique}:{variation}: {technique} takes {takes}")
    return dict(zip(keys, numbers, strict=True))


def parse_passes(text: str) -> list[int]:
    """Pass counts from a list of numbers and ranges, such as `1-4,7`."""
    counts: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", part)
        low, high = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 1 <= low <= high <= MAX_PASSES:
            raise InputError(
                f"passes: must be counts from 1 to {MAX_PASSES}, as in 1-4,7 (got {text!r})"
            )
        counts.update(range(low, high + 1))
    return sorted(counts)


def real_time(base: Settings) -> list[str]:
    """The real-time techniques that can run under these settings, simplest first."""
    able = (
        name for name, kind in TECHNIQUES.items() if not (base.xbox.enabled and kind.console_lacks)
    )
    return [name for name in able if not TECHNIQUES[name].progressive][::-1]


def to_compare(base: Settings, techniques: Sequence[str], passes: Sequence[int]) -> list[Setup]:
    """The set-ups of a comparison. With nothing chosen, a survey of everything.

    Pass counts vary the chosen techniques that flood, or else `jfa`. In Xbox mode, each set-up that
    the console can run appears both with and without its limits.
    """
    xbox, base = base.xbox.enabled, changed(base, {"xbox.enabled": False})
    if not techniques and not passes:
        labels = [
            *real_time(base),
            f"{CLASSIC}:xbox",
            *(f"{CLASSIC}:{count}" for count in _SURVEY_PASSES),
        ]
        return parse_setups(labels, base)
    chosen = parse_setups(techniques, base)
    kinds = {setup.label: TECHNIQUES[setup.settings.technique] for setup in chosen}
    varied = [label for label, kind in kinds.items() if passes and kind.flood_unit_texels]
    labels = [label for label in kinds if label not in varied]
    labels += [f"{label}:{count}" for label in varied or [CLASSIC] for count in passes]
    setups = parse_setups(labels, base)
    if xbox:
        able = [s for s in setups if not TECHNIQUES[s.settings.technique].console_lacks]
        twins = [f"{s.label}:xbox" for s in able if not s.settings.xbox.enabled]
        return parse_setups([*labels, *(twins or [f"{CLASSIC}:xbox"])], base)
    return setups


def describe(settings: Settings) -> str:
    """The technique, its passes and Xbox mode, in words that suit a file name too."""
    words = [settings.technique]
    if TECHNIQUES[settings.technique].flood_unit_texels:
        count = len(settings.flood.steps)
        words.append(f"{count} pass" if count == 1 else f"{count} passes")
    return " ".join([*words, "xbox"] if settings.xbox.enabled else words)
