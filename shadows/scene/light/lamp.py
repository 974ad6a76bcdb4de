"""What every light is, and the questions that it answers for itself."""

import math
from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shadows.scene import transforms
from shadows.scene.camera import Ball, Camera, Mount
from shadows.scene.light_space import Projection
from shadows.scene.transforms import Array
from shadows.validation import Color, Table


class Surroundings(NamedTuple):
    """What a light's projections need to know of the scene."""

    hull: Array  # convex, round all of it
    clearance: float = math.inf  # from a bulb to the nearest caster, such as its shade
    rim_distance: float = math.inf  # to the nearest silhouette, such as that shade's rim
    subject_distance: float = math.inf  # from a bulb to what the scene's own camera shows


class Lamp(Table):
    """A light with a size. The renderer knows lights through these methods alone."""

    color: Color = (1.0, 0.96, 0.88)
    intensity: float = Field(default=2.4, ge=0, le=1e12)  # at the target, or else at one metre
    turn_degrees_per_second: float = Field(default=0.0, ge=-3600, le=3600)
    shadows: bool = True
    follows: Mount = None  # what carries it as time passes

    faces: ClassVar[int] = 1  # the projections that it takes to see all that it lights
    is_round: ClassVar[bool] = True  # whether its outline is a circle everywhere in its maps
    is_wide_angle: ClassVar[bool] = False  # whether one map spans nearly half of all directions

    def at(self, time: float) -> Self:
        """As it stands after this many seconds."""
        turn = self.turn_degrees_per_second * time
        return self.orbited(turn, 0) if turn else self

    @property
    def place(self) -> tuple[float, float, float] | None:
        """Where it is; None if it is infinitely far away."""
        return None

    def bounds(self, ground: Array | None) -> list[Ball]:
        """Their convex hull holds all that it lights; none if its light goes on for ever.

        `ground` is the lowest and the highest corner of the slab that the scene stands on.
        """
        return []

    def faces_for(self, camera: Camera) -> range:
        """Which of its projections a picture through this camera takes."""
        return range(1)

    def body(self, eye: Array) -> list[float]:
        """The numbers by which frame/bodies.glsl draws it; none if it is not drawn."""
        return []

    @abstractmethod
    def orbited(self, yaw_degrees: float, pitch_degrees: float) -> Self:
        """Swung round what it shines on."""

    @abstractmethod
    def moved(self, matrix: Array) -> Self:
        """Carried along by an affine transform."""

    @property
    @abstractmethod
    def degrees_across(self) -> float:
        """Its angular diameter, as what it shines on sees it."""

    @abstractmethod
    def resized(self, degrees_across: float) -> Self:
        """The same light with another size."""

    @abstractmethod
    def point(self, u: float, v: float, w: float = 0.5) -> Self:
        """The sizeless light at (u, v) of its unit disc. `w`, 0 to 1, is for one with depth."""

    @property
    @abstractmethod
    def half_axes(self) -> Array:
        """Rows from its centre to its rim; for a sun, as tangents."""

    @abstractmethod
    def toward(self, offsets: NDArray[Any], eye: Array, on_disc: Array) -> tuple[Array, Array]:
        """Unit vectors and distances, from points at `offsets` from the eye to its unit disc."""

    @abstractmethod
    def projection(self, around: Surroundings, whole: "Lamp", face: int) -> Projection:
        """How it sees the scene. It may be a point of the `whole` light."""

    @abstractmethod
    def shading(self, eye: Array) -> dict[str, Any]:
        """The members of uniforms/light.glsl that depend on its kind."""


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
