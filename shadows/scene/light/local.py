"""What the lights that have a position share."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shadows.scene import transforms
from shadows.scene.camera import Ball, Point
from shadows.scene.light.lamp import Lamp
from shadows.scene.transforms import Array, triple
from shadows.validation import Table

SPHERE, DISC, RECTANGLE = range(3)  # as in frame/bodies.glsl


class Swing(Table):
    """A pendulum that hangs `length` below its pivot, and swings along x."""

    degrees: float = Field(ge=-90, le=90)
    seconds: float = Field(default=3.0, ge=0.01, le=1e6)
    length: float = Field(default=1.0, ge=0, le=1e6)

    def degrees_at(self, time: float) -> float:
        return self.degrees * math.sin(math.tau * time / self.seconds)


class LocalLamp(Lamp):
    """A light whose brightness falls off with the distance from its position."""

    position: Point
    range: float = Field(default=0.0, ge=0, le=1e9)  # at which it has faded out; 0 is never
    swing: Swing | None = None

    def at(self, time: float) -> Self:
        if not self.swing:
            return super().at(time)
        pivot = np.add(self.position, (0, self.swing.length, 0))
        turn = transforms.rotation(transforms.Z, self.swing.degrees_at(time))
        swung = self.moved(transforms.translation(pivot) @ turn @ transforms.translation(-pivot))
        return Lamp.at(swung, time)

    @property
    def place(self) -> tuple[float, float, float]:
        return self.position

    def bounds(self, ground: Array | None) -> list[Ball]:
        return [(self.position, self.range)] if self.range else []

    def shading(self, eye: Array) -> dict[str, Any]:
        return {
            "light_place": (*triple(self.position - eye), 1.0),
            "light_forward": (0.0, -1.0, 0.0),
            "light_range": self.range or 1e18,
        }

    def _moved(self, matrix: Array, **lengths: Any) -> Self:
        """With its points transformed, and its range and these `lengths` scaled."""
        scale = transforms.scale_of(matrix)
        points = (name for name in ("position", "target") if name in type(self).model_fields)
        update: dict[str, Any] = {
            name: triple(transforms.apply(matrix, [getattr(self, name)])[0]) for name in points
        }
        for name, length in (lengths | {"range": self.range}).items():
            update[name] = (
                tuple(scale * x for x in length) if type(length) is tuple else scale * length
            )
        return self.model_copy(update=update)

    def _toward(self, offsets: NDArray[Any], eye: Array, on_light: Array) -> tuple[Array, Array]:
        """As `toward`, for offsets from its position."""
        ways = on_light + (self.position - eye - offsets)
        distances = np.maximum(transforms.lengths(ways), 1e-30)
        return ways / distances[:, None], distances

    def _body(self, eye: Array, shape: int, across: Array, up: Array) -> list[float]:
        """`across` and `up` run from its centre to its rim. It shines along up × across."""
        return [*triple(self.position - eye), shape, *triple(across), 0, *triple(up), 0]
