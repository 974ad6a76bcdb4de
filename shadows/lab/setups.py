"""Chooses the set-ups of a comparison or a benchmark."""

import math
import re
from collections.abc import Sequence
from itertools import product

from shadows.errors import InputError
from shadows.limits import MAX_VARIATIONS
from shadows.settings import MAX_PASSES, Settings, changed
from shadows.techniques import CLASSIC, TECHNIQUES
from shadows.techniques.plugins import named, split_setups
from shadows.techniques.setups import Setup, parse_setup

Variation = dict[str, str]  # dotted keys of the settings, the light or the camera

_RIVALS = "jfa-sweep", "pcss", "smrt", "moments"
_SURVEY_PASSES = (1, 2, 3, 5, 9)


def parse_setups(texts: Sequence[str], base: Settings) -> list[Setup]:
    setups = (parse_setup(text, base) for text in texts)
    return list({setup.label: setup for setup in setups}.values())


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


def parse_lists(texts: Sequence[str], option: str) -> dict[str, list[str]]:
    """The values in texts such as `fog.density=0,0.1` or `a.b=[1,2],[3,4]`, by key."""
    choices = {}
    for text in texts:
        key, _, listed = text.partition("=")
        values = [value.strip() for value in split_setups(listed) if value.strip()]
        if not any(values) or key.strip().lower() in choices:
            raise InputError(f"{option}: write section.key=a,b,c, once for each key (got {text!r})")
        choices[key.strip().lower()] = list(map(named, values))
    return choices


def parse_variations(texts: Sequence[str]) -> list[Variation]:
    """Every combination of those values."""
    choices = {key: dict.fromkeys(each) for key, each in parse_lists(texts, "--vary").items()}
    if (count := math.prod(map(len, choices.values()))) > MAX_VARIATIONS:
        raise InputError(f"--vary: {count:,} combinations are past the limit of {MAX_VARIATIONS}")
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def real_time(base: Settings) -> list[str]:
    """The real-time techniques that can run under these settings, simplest first."""
    able = (
        name for name, kind in TECHNIQUES.items() if not (base.xbox.enabled and kind.console_lacks)
    )
    return [name for name in able if not TECHNIQUES[name].progressive][::-1]


def with_rivals(base: Settings, techniques: Sequence[str]) -> list[str]:
    """A race needs several. One set-up, or else the settings' own, meets the usual rivals."""
    first, *others = techniques or [base.technique]
    return [first, *(others or [each for each in _RIVALS if each != first.partition(":")[0]])]


def to_compare(base: Settings, techniques: Sequence[str], passes: Sequence[int]) -> list[Setup]:
    """The set-ups of a comparison. With nothing chosen, all of them.

    Pass counts vary the chosen techniques that flood, or else `jfa`. In Xbox mode, each set-up that
    the console can run appears both with and without its limits.
    """
    xbox, base = base.xbox.enabled, changed(base, {"xbox.enabled": False})
    if not techniques and not passes:
        labels = [
            *(
                label
                for name in real_time(base)
                for label in (name, *(f"{name}:{each}" for each in TECHNIQUES[name].budgets))
            ),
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
