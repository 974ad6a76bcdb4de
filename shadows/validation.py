"""The pydantic base of every table that users write, and its one-line error messages."""

import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from shadows.errors import InputError, unknown

ModelT = TypeVar("ModelT", bound=BaseModel)


def fold_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """The table with its keys in lower case."""
    folded: dict[str, Any] = {}
    for key, value in table.items():
        if key.lower() in folded:
            raise ValueError(f"the key {key.lower()!r} is given twice, in different letter case")
        folded[key.lower()] = value
    return folded


class Table(BaseModel):
    """An immutable table whose keys may be in any case, and whose unknown keys are errors."""

    model_config = ConfigDict(defer_build=True, frozen=True, allow_inf_nan=False)

    @classmethod
    def known_keys(cls) -> Collection[str]:
        return cls.model_fields

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        data, known = fold_keys(data), cls.known_keys()
        for key in data:
            if key not in known:
                raise ValueError(unknown("key", key, known))
        return data


def one_of(*names: str) -> BeforeValidator:
    """Accepts these names in any letter case."""

    def check(value: object) -> str:
        name = str(value).strip().lower()
        if name not in names:
            raise ValueError(unknown("name", str(value), names))
        return name

    return BeforeValidator(check, json_schema_input_type=Literal[names])


def _split(value: object) -> object:
    return re.split(r"\s*[,xX×]\s*", value.strip("[] ")) if isinstance(value, str) else value


Listed = BeforeValidator(_split)  # lets "1,2,1" or "640x360" stand for a list
Share = Annotated[float, Field(ge=0, le=1)]
Color = Annotated[tuple[Share, Share, Share], Listed]


def validate(model: type[ModelT], data: object, source: object) -> ModelT:
    """`data` as a `model`, or an InputError that names the source, the key and the cause."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        key = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] == "missing":
            cause = "is missing"
        elif first["type"] != "value_error":
            cause = f"{cause[0].lower()}{cause[1:]} (got {str(first['input'])[:60]})"
        parts = (str(source), key.lstrip("."), cause)
        raise InputError(": ".join(part for part in parts if part)) from error
