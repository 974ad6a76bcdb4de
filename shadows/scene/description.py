"""The scene file's tables. docs/scenes.md is their reference."""

import re
from numbers import Real
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from shadows.limits import MAX_INSTANCES, MAX_SECONDS
from shadows.scene.camera import Camera, Coordinate, Point
from shadows.scene.light import Lights, Sun
from shadows.validation import Color, Table, one_of

UP_AXES = ("y", "z")


def _not_flat(scale: Point) -> Point:
    if min(map(abs, scale)) < 1e-30:
        raise ValueError("must not be zero")
    return scale


def _is_number(value: object) -> bool:
    """Rather than a list. It may be numpy's, or in quotes."""
    return isinstance(value, Real) or (isinstance(value, str) and not re.search("[,xX×]", value))


Count = Annotated[int, Field(ge=1, le=MAX_INSTANCES)]
Length = Annotated[Coordinate, Field(ge=0)]
Angles = Annotated[Point, BeforeValidator(lambda v: (0, v, 0) if _is_number(v) else v)]
Factors = Annotated[
    Point, BeforeValidator(lambda v: (v, v, v) if _is_number(v) else v), AfterValidator(_not_flat)
]


class Row(Table):
    """Copies in a straight line."""

    count: Count
    step: Point


class Scatter(Table):
    """Copies at random in a ring round the object's position, each turned and sized at random."""

    count: Count
    radius: Length
    inner_radius: Length = 0.0
    size_variation: float = Field(default=0.25, ge=0, lt=1)
    seed: int = Field(default=0, ge=0)


class Object(Table):
    """One model, placed once or many times."""

    model: str = Field(min_length=1)
    position: Point = (0.0, 0.0, 0.0)
    rotation_degrees: Angles = (0.0, 0.0, 0.0)
    scale: Factors = (1.0, 1.0, 1.0)
    animation: str | None = None
    color: Color = (1.0, 1.0, 1.0)
    casts_shadow: bool = True
    seed: int = Field(default=0, ge=0)
    wind: float = Field(default=0.0, ge=0, le=4)
    spin_degrees_per_second: float = Field(default=0.0, ge=-3600, le=3600)
    orbit_radius: Coordinate = 0.0
    up: Annotated[str, one_of(*UP_AXES)] = "y"
    handedness: Annotated[str, one_of("right", "left")] = "right"
    winding: Annotated[str, one_of("counter-clockwise", "clockwise")] = "counter-clockwise"
    lights: bool = False  # take on the model's own
    camera: bool | str = False  # look through the model's first, or the one of this name
    row: Row | None = None
    scatter: Scatter | None = None

    @property
    def copies(self) -> int:
        return (self.row.count if self.row else 1) * (self.scatter.count if self.scatter else 1)


class Sky(Table):
    """The sky behind the scene, which also lights its shade."""

    color: Color = (0.38, 0.58, 0.86)  # overhead; at the horizon the sky is the fog
    clouds: float = Field(default=0.5, ge=0, le=1)
    image: str | None = Field(default=None, min_length=1)  # takes the place of those two
    intensity: float = Field(default=1.0, ge=0, le=1e6)  # of the image
    rotation_degrees: float = Field(default=0.0, ge=-3600, le=3600)


class SceneFile(Table):
    """A scene as its file describes it, with no model loaded yet."""

    description: str = ""
    time: float = Field(default=0.0, ge=-MAX_SECONDS, le=MAX_SECONDS)  # at which it opens
    camera: Camera | None = None  # framed on the objects if absent
    light: Lights = Sun()
    sky: Sky | None = None
    object: tuple[Object, ...] = ()
    settings: dict[str, Any] = Field(default_factory=dict)
