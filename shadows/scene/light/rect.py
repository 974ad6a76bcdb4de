"""The rectangle: a softbox, a window or a strip light.

Its maps lie parallel to it, so its outline is the same upright rectangle everywhere in them.
"""

import math
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shadows.scene import transforms
from shadows.scene.camera import Aimed
from shadows.scene.light.lamp import Lamp, Surroundings
from shadows.scene.light.local import RECTANGLE, LocalLamp
from shadows.scene.light.perspective import NEAR_FRACTION, Perspective
from shadows.scene.light_space import Outline, Projection
from shadows.scene.transforms import Array, triple
from shadows.validation import Listed

_REACH = math.radians(87.5)  # of its maps, off its axis; see shadow/rect_reach.glsl
_LEAST_SHADED = 0.002  # half a side, over the distance: a smaller one would shade with rounding

Side = Annotated[float, Field(ge=0, le=1e6)]


def square_from_disc(on_disc: Array) -> Array:
    """Shirley and Chiu's concentric map, which keeps areas, and keeps spokes straight."""
    rings = transforms.lengths(on_disc)[:, None]
    larger = np.maximum(np.abs(on_disc).max(axis=1, keepdims=True), 1e-30)
    return np.array(rings * np.arctan(on_disc / larger) * 4 / np.pi)


class Rect(Aimed, LocalLamp):
    """A rectangle that faces its target, with its width level. Only its front shines."""

    kind: Literal["rect"] = "rect"
    size: Annotated[tuple[Side, Side], Listed] = (1.0, 1.0)

    is_round: ClassVar[bool] = False
    is_wide_angle: ClassVar[bool] = True

    @property
    def degrees_across(self) -> float:
        return 2 * math.degrees(math.atan2(max(self.size) / 2, self.distance))

    def resized(self, degrees_across: float) -> Self:
        # It never shrinks to nothing, or it would forget its proportions.
        longer = 2 * self.distance * math.tan(math.radians(max(degrees_across, 0.01)) / 2)
        sides = self.size if any(self.size) else (1.0, 1.0)
        return self.model_copy(update={"size": tuple(longer * s / max(sides) for s in sides)})

    def moved(self, matrix: Array) -> Self:
        return self._moved(matrix, size=self.size)

    def point(self, u: float, v: float, w: float = 0.5) -> Self:
        (offset,) = square_from_disc(np.array([(u, v)])) @ self._halves()
        return self.shifted(offset).model_copy(update={"size": (0.0, 0.0)})

    @property
    def half_axes(self) -> Array:
        return self._halves()

    def toward(self, offsets: NDArray[Any], eye: Array, on_disc: Array) -> tuple[Array, Array]:
        return self._toward(offsets, eye, square_from_disc(on_disc) @ self._halves())

    def projection(self, around: Surroundings, whole: Lamp, face: int) -> Projection:
        radius = math.hypot(*self.size) / 2
        across, up = (side / (2 * radius or 1) for side in self.size)
        return Perspective(
            self,
            transforms.look_along((0, 0, 0), self.forward),
            around.hull,
            cone=math.tan(_REACH),
            least_near=NEAR_FRACTION * self.distance,
            radius=radius,
            whole_radius=math.hypot(*(whole if isinstance(whole, Rect) else self).size) / 2,
            outline=Outline((across, 0.0, 0.0, up), is_square=True),
        )

    def shading(self, eye: Array) -> dict[str, Any]:
        across, up = halves = self._halves(_LEAST_SHADED * self.distance)
        sides = transforms.lengths(halves)
        slants = np.hypot(sides, self.distance)
        at_target = 2 * float((sides / slants * np.arctan(sides[::-1] / slants)).sum())
        return super().shading(eye) | {
            "light_forward": triple(self.forward),
            "cone_cosines": (0.0, 1e-6),
            "target_distance": self.distance,
            "rect_across": triple(across),
            "rect_up": triple(up),
            "rect_gain": 1 / at_target,
        }

    def body(self, eye: Array) -> list[float]:
        return self._body(eye, RECTANGLE, *self._halves())

    def _halves(self, least: float = 0.0) -> Array:
        """Two rows: from its centre to the middle of a side, and to that of the top."""
        axes = transforms.look_along(self.position, self.forward)[:2, :3]
        return np.array(np.maximum(np.divide(self.size, 2), least)[:, None] * axes)
