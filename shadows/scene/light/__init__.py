"""The kinds of light, each with a physical size. A new kind is one file, and a line in KINDS."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainValidator, SerializeAsAny, TypeAdapter

from shadows.errors import unknown
from shadows.limits import MAX_LIGHTS
from shadows.scene.light.lamp import Lamp
from shadows.scene.light.point import Point
from shadows.scene.light.rect import Rect
from shadows.scene.light.spot import Spot
from shadows.scene.light.sun import Sun
from shadows.validation import fold_keys

KINDS: dict[str, type[Lamp]] = {"sun": Sun, "spot": Spot, "point": Point, "rect": Rect}


def _of_its_kind(table: object) -> object:
    if isinstance(table, Lamp):
        return table
    if not isinstance(table, Mapping):
        raise ValueError("must be a table, written [light] or [[light]]")
    keys = fold_keys(table)
    kind = str(keys.pop("kind", "sun")).strip().lower()
    if kind not in KINDS:
        raise ValueError(unknown("kind", kind, KINDS))
    return KINDS[kind].model_validate(keys)


Light = Annotated[Sun | Spot | Point | Rect, BeforeValidator(_of_its_kind)]
_SEVERAL = TypeAdapter(tuple[Light, ...])


def _one_or_several(value: Any) -> object:
    if not isinstance(value, list | tuple):
        return _of_its_kind(value)
    if not 1 <= len(value) <= MAX_LIGHTS:
        raise ValueError(f"{len(value):,} lights are given; the limit is from 1 to {MAX_LIGHTS}")
    lights = _SEVERAL.validate_python(value)
    return lights if len(lights) > 1 else lights[0]


Lights = SerializeAsAny[Annotated[Light | tuple[Light, ...], PlainValidator(_one_or_several)]]


def each_of(lights: Lights) -> tuple[Light, ...]:
    return lights if isinstance(lights, tuple) else (lights,)
