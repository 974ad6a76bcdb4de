"""The kinds of light, each with a physical size. A new kind is one file, and a line in KINDS."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator

from shadows.errors import unknown
from shadows.scene.light.lamp import Lamp, light_axes
from shadows.scene.light.spot import Spot
from shadows.scene.light.sun import Sun
from shadows.validation import fold_keys

KINDS: dict[str, type[Lamp]] = {"sun": Sun, "spot": Spot}


def _of_its_kind(table: object) -> object:
    if isinstance(table, Lamp):
        return table
    if not isinstance(table, Mapping):
        raise ValueError("must be one table, written [light]")
    keys = fold_keys(table)
    kind = str(keys.pop("kind", "sun")).strip().lower()
    if kind not in KINDS:
        raise ValueError(unknown("kind", kind, KINDS))
    return KINDS[kind].model_validate(keys)


Light = Annotated[Sun | Spot, BeforeValidator(_of_its_kind)]

__all__ = ["KINDS", "Lamp", "Light", "Spot", "Sun", "light_axes"]
