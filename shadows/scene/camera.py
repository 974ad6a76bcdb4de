"""The camera, and the moves that the viewer makes with it."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from shadows.limits import MAX_COORDINATE
from shadows.scene import transforms
from shadows.scene.transforms import Array, triple
from shadows.validation import Listed, Table

Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = Annotated[tuple[Coordinate, Coordinate, Coordinate], Listed]

_NEAR_FRACTION = 0.01  # the near plane, as a fraction of the distance to the target
_FAR_OVER_NEAR = 1e6


def swing(vector: Array, yaw_degrees: float, pitch_degrees: float) -> Array:
    """The vector turned about the vertical and tilted upward, stopping short of the poles."""
    x, y, z = vector.tolist()
    yaw = math.atan2(x, z) + math.radians(yaw_degrees)
    pitch = math.atan2(y, math.hypot(x, z)) + math.radians(pitch_degrees)
    pitch = min(max(pitch, -1.56), 1.56)
    heading = (math.cos(pitch) * math.sin(yaw), math.sin(pitch), math.cos(pitch) * math.cos(yaw))
    return np.array(np.multiply(heading, math.hypot(x, y, z)))


class Aimed(Table):
    """Something at a position that faces a target."""

    position: Point
    target: Point

    @model_validator(mode="after")
    def _apart(self) -> Self:
        if self.distance < 1e-9:
            raise ValueError("position and target are the same point, so there is no direction")
        return self

    @property
    def distance(self) -> float:
        return math.dist(self.position, self.target)

    @property
    def forward(self) -> Array:
        return np.subtract(self.target, self.position, dtype=np.float64) / self.distance

    def orbited(self, yaw_degrees: float, pitch_degrees: float) -> Self:
        """Swung round the target."""
        arm = swing(-self.forward * self.distance, yaw_degrees, pitch_degrees)
        return self.model_copy(update={"position": triple(arm + self.target)})

    def shifted(self, offset: Array) -> Self:
        moved = {"position": triple(offset + self.position), "target": triple(offset + self.target)}
        return self.model_copy(update=moved)


class Camera(Aimed):
    """An upright pinhole camera."""

    fov_degrees: float = Field(default=40.0, ge=0.1, le=170)  # vertical

    @property
    def view_from_world(self) -> Array:
        return transforms.look_along(self.position, self.forward)

    def half_extent(self, aspect: float) -> Array:
        """Half the width and height of the picture, one metre ahead."""
        half_height = math.tan(math.radians(self.fov_degrees) / 2)
        return np.array([aspect * half_height, half_height])

    @property
    def near(self) -> float:
        return _NEAR_FRACTION * self.distance

    def clip_from_world(self, aspect: float) -> Array:
        half, near = self.half_extent(aspect), self.near
        return (
            transforms.perspective(-half, half, near, near * _FAR_OVER_NEAR) @ self.view_from_world
        )

    def zoomed(self, factor: float) -> Self:
        distance = min(max(self.distance * factor, 1e-3), 1e6)
        return self.model_copy(update={"position": triple(self.target - self.forward * distance)})

    def moved(self, right: float, up: float, ahead: float) -> Self:
        """Slid along its own axes, in metres."""
        return self.shifted(np.array([right, up, -ahead]) @ self.view_from_world[:3, :3])

    def turned(self, yaw_degrees: float, pitch_degrees: float) -> Self:
        """Looking round from where it stands."""
        gaze = swing(self.forward * self.distance, yaw_degrees, pitch_degrees)
        return self.model_copy(update={"target": triple(gaze + self.position)})
