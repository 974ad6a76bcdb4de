"""The spot: a disc that faces its target."""

import math
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shadows.scene.camera import Aimed, Ball
from shadows.scene.light.lamp import Lamp, Surroundings, light_axes
from shadows.scene.light.local import DISC, LocalLamp
from shadows.scene.light.perspective import NEAR_FRACTION, Perspective
from shadows.scene.light_space import Projection
from shadows.scene.transforms import Array, triple

_ENDLESS = 1e12  # metres


class Spot(Aimed, LocalLamp):
    """A disc that lights a cone."""

    kind: Literal["spot"] = "spot"
    radius: float = Field(default=0.5, ge=0, le=1e6)
    cone_degrees: float = Field(default=80.0, ge=0.1, le=170)  # the full opening
    inner_cone_degrees: float | None = Field(  # within which its light is whole
        default=None, ge=0, le=170, exclude_if=lambda degrees: degrees is None
    )

    @property
    def degrees_across(self) -> float:
        return 2 * math.degrees(math.atan2(self.radius, self.distance))

    def resized(self, degrees_across: float) -> Self:
        radius = self.distance * math.tan(math.radians(degrees_across) / 2)
        return self.model_copy(update={"radius": radius})

    def moved(self, matrix: Array) -> Self:
        return self._moved(matrix, radius=self.radius)

    def bounds(self, ground: Array | None) -> list[Ball]:
        """Its cone ends at its range, or where the last of its rays meets the ground."""
        cone, forward = math.radians(self.cone_degrees) / 2, self.forward
        length = self.range or _ENDLESS
        tilt = math.atan2(math.hypot(*forward[::2]), -forward[1]) + cone  # from straight down
        if ground is not None and self.shadows and tilt < math.pi / 2:
            (left, _, back), (right, height, front) = (ground - self.position).tolist()
            if 0 < -height * math.tan(tilt) < min(-left, right, -back, front):
                length = min(length, -height / math.cos(tilt))
        middle = forward * length * math.cos(cone) + self.position
        return [(self.position, 0.0), (triple(middle), length * math.sin(cone))]

    def point(self, u: float, v: float, w: float = 0.5) -> Self:
        return self.shifted(np.array([u, v]) @ self.half_axes).model_copy(update={"radius": 0.0})

    def toward(self, offsets: NDArray[Any], eye: Array, on_disc: Array) -> tuple[Array, Array]:
        return self._toward(offsets, eye, on_disc @ self.half_axes)

    def projection(self, around: Surroundings, whole: Lamp, face: int) -> Projection:
        return Perspective(
            self,
            light_axes(self.forward),
            around.hull,
            cone=math.tan(math.radians(self.cone_degrees) / 2),
            least_near=NEAR_FRACTION * self.distance,
            radius=self.radius,
            whole_radius=(whole if isinstance(whole, Spot) else self).radius,
        )

    def shading(self, eye: Array) -> dict[str, Any]:
        cone, given = math.radians(self.cone_degrees) / 2, self.inner_cone_degrees
        inner = 0.8 * cone if given is None else math.radians(given) / 2
        return super().shading(eye) | {
            "light_forward": triple(self.forward),
            "cone_cosines": (math.cos(cone), max(math.cos(inner), math.cos(cone) + 2e-7)),
            "has_inner_cone": given is not None,
            "target_distance": self.distance,
        }

    def body(self, eye: Array) -> list[float]:
        return self._body(eye, DISC, *self.half_axes)

    @property
    def half_axes(self) -> Array:
        return self.radius * light_axes(self.forward)[:2, :3]
