"""What every light is, and the questions that it answers for itself."""

import math
from abc import abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shadows.scene import transforms
from shadows.scene.light_space import Projection
from shadows.scene.transforms import Array
from shadows.validation import Color, Table


class Lamp(Table):
    """A light with a size. The renderer knows lights through these methods alone."""

    color: Color = (1.0, 0.96, 0.88)
    intensity: float = Field(default=2.4, ge=0, le=1000)  # at the target, for a spot
    turn_degrees_per_second: float = Field(default=0.0, ge=-3600, le=3600)

    @property
    @abstractmethod
    def degrees_across(self) -> float:
        """Its angular diameter, as what it shines on sees it."""

    @abstractmethod
    def resized(self, degrees_across: float) -> Self:
        """The same light with another size."""

    @abstractmethod
    def point(self, u: float, v: float) -> Self:
        """The sizeless light at (u, v) of this one's unit disc."""

    @abstractmethod
    def toward(self, offsets: NDArray[Any], eye: Array, on_disc: Array) -> tuple[Array, Array]:
        """Unit vectors and distances, from points at `offsets` from the eye to its unit disc."""

    @abstractmethod
    def projection(self, hull: Array, whole: "Lamp | None" = None) -> Projection:
        """How it sees a scene inside the convex `hull`. It may be a point of a `whole` light."""

    @abstractmethod
    def shading(self, eye: Array) -> dict[str, Any]:
        """The uniforms of frame/light.glsl that depend on its kind."""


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
    rows = 1 - k * a * a, x, -k * a * b, 0, -x, -y, -z, 0, -k * a * b, z, 1 - k * b * b, 0
    turn: Array = np.array((*rows, 0, 0, 0, 1)).reshape(4, 4)
    return _LOOKING_DOWN @ turn
