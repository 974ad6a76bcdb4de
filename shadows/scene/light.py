"""The two lights: a sun and a disc-shaped spot, each with a physical size."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, field_validator

from shadows.errors import unknown
from shadows.scene import transforms
from shadows.scene.camera import Aimed, Point, swing
from shadows.scene.transforms import Array, triple
from shadows.validation import Color, Table, fold_keys


class _Lamp(Table):
    color: Color = (1.0, 0.96, 0.88)
    intensity: float = Field(default=2.4, ge=0, le=1000)  # at the target, for a spot
    turn_degrees_per_second: float = Field(default=0.0, ge=-3600, le=3600)


class Sun(_Lamp):
    kind: Literal["sun"] = "sun"
    direction: Point = (0.6, -0.8, 0.45)  # the way that the light travels
    angular_diameter_degrees: float = Field(default=2.0, ge=0, le=90)

    @field_validator("direction")
    @classmethod
    def _not_zero(cls, direction: Point) -> Point:
        if math.hypot(*direction) < 1e-100:
            raise ValueError("is zero, so the light has no direction")
        return direction

    @property
    def forward(self) -> Array:
        return transforms.unit(self.direction)

    @property
    def spread(self) -> float:
        """The penumbra's radius for each metre between blocker and receiver."""
        return math.tan(math.radians(self.angular_diameter_degrees) / 2)

    def orbited(self, yaw_degrees: float, pitch_degrees: float) -> Self:
        toward_light = swing(-self.forward, yaw_degrees, pitch_degrees)
        return self.model_copy(update={"direction": triple(-toward_light)})

    def point(self, u: float, v: float) -> Self:
        """The sizeless sun at (u, v) of this one's unit disc."""
        across = np.array([u, v]) @ light_axes(self.forward)[:2, :3]
        direction = triple(self.forward + self.spread * across)
        return self.model_copy(update={"direction": direction, "angular_diameter_degrees": 0.0})


class Spot(_Lamp, Aimed):
    kind: Literal["spot"] = "spot"
    radius: float = Field(default=0.5, ge=0, le=1e6)
    cone_degrees: float = Field(default=80.0, ge=0.1, le=170)  # the full opening

    def point(self, u: float, v: float) -> Self:
        """The sizeless spot at (u, v) of this one's unit disc."""
        across = np.array([u, v]) @ light_axes(self.forward)[:2, :3]
        return self.shifted(self.radius * across).model_copy(update={"radius": 0.0})


def _of_its_kind(table: object) -> object:
    if isinstance(table, Sun | Spot):
        return table
    if not isinstance(table, Mapping):
        raise ValueError("must be one table, written [light]")
    keys = fold_keys(table)
    kind = str(keys.pop("kind", "sun")).strip().lower()
    if kind not in ("sun", "spot"):
        raise ValueError(unknown("kind", kind, ("sun", "spot")))
    return Sun.model_validate(keys) if kind == "sun" else Spot.model_validate(keys)


Light = Annotated[Sun | Spot, BeforeValidator(_of_its_kind)]

# An edge that runs exactly along a row of texels is misplaced by the same amount all the way,
# while a slanting one errs to both sides and averages out. So the map is turned off the world's
# axes, along which most things are built.
_LOOKING_DOWN = transforms.rotation(transforms.Z, 14) @ transforms.rotation(transforms.X, 90)


def light_axes(forward: Array) -> Array:
    """The rotation light_from_world, which looks along `forward`.

    It is the shortest turn from looking straight down, so the map does not spin as the light
    passes overhead.
    """
    x, y, z = forward.tolist()
    level = math.hypot(x, z)
    a, b = (x / level, z / level) if level > 1e-12 else (1.0, 0.0)
    k = 1 + y  # one minus the cosine of the turn
    turn = np.eye(4)
    turn[:3, :3] = (1 - k * a * a, x, -k * a * b), (-x, -y, -z), (-k * a * b, z, 1 - k * b * b)
    return _LOOKING_DOWN @ turn
