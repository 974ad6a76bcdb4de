"""The spot: a disc that faces its target, whose maps are perspective."""

import math
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shadows.scene import transforms
from shadows.scene.camera import Aimed
from shadows.scene.light.lamp import Lamp, light_axes
from shadows.scene.light_space import (
    BORDER_TEXELS,
    MAX_MARGIN_FRACTION,
    LightSpace,
    Projection,
    Region,
    Window,
)
from shadows.scene.transforms import Array, triple

_NEAR_FRACTION = 0.005  # the closest near plane, as a fraction of the distance to the target


class Spot(Lamp, Aimed):
    """A disc that lights a cone."""

    kind: Literal["spot"] = "spot"
    radius: float = Field(default=0.5, ge=0, le=1e6)
    cone_degrees: float = Field(default=80.0, ge=0.1, le=170)  # the full opening

    @property
    def degrees_across(self) -> float:
        return 2 * math.degrees(math.atan2(self.radius, self.distance))

    def resized(self, degrees_across: float) -> Self:
        radius = self.distance * math.tan(math.radians(degrees_across) / 2)
        return self.model_copy(update={"radius": radius})

    def point(self, u: float, v: float) -> Self:
        across = np.array([u, v]) @ light_axes(self.forward)[:2, :3]
        return self.shifted(self.radius * across).model_copy(update={"radius": 0.0})

    def toward(self, offsets: NDArray[Any], eye: Array, on_disc: Array) -> tuple[Array, Array]:
        ways = self.radius * on_disc @ light_axes(self.forward)[:2, :3]
        ways += self.position - eye - offsets
        distances = np.maximum(transforms.lengths(ways), 1e-30)
        return ways / distances[:, None], distances

    def projection(self, hull: Array, whole: Lamp | None = None) -> Projection:
        return _Perspective(self, hull, (whole if isinstance(whole, Spot) else self).radius)

    def shading(self, eye: Array) -> dict[str, Any]:
        cone = math.radians(self.cone_degrees) / 2
        return {
            "light_place": (*triple(self.position - eye), 1.0),
            "light_forward": triple(self.forward),
            "cone_cosines": (math.cos(cone), math.cos(0.8 * cone)),
            "target_distance": self.distance,
        }


class _Perspective(Projection):
    """The plane one metre in front of the spot, so that its coordinates are tangents."""

    def __init__(self, spot: Spot, hull: Array, whole_radius: float) -> None:
        place = transforms.translation(np.negative(spot.position))
        self._radius, self._light_from_world = spot.radius, light_axes(spot.forward) @ place
        points = transforms.apply(self._light_from_world, hull).T
        nearest, farthest = -float(points[2].max()), -float(points[2].min())
        self._near = max(0.98 * nearest, _NEAR_FRACTION * spot.distance)
        self._far = max(1.02 * farthest, 1.1 * self._near)

        # A caster just outside the cone still shades its rim.
        cone = math.tan(math.radians(spot.cone_degrees) / 2)
        cone += min(whole_radius / self._near, 2 * MAX_MARGIN_FRACTION * cone)
        self.bounds = -cone, -cone, cone, cone
        if nearest > 0:
            tangents = (points[:2] / -points[2]).clip(-cone, cone)
            self.bounds = *tangents.min(axis=1).tolist(), *tangents.max(axis=1).tolist()
        self.widest_penumbra = min(spot.radius * (1 / self._near - 1 / self._far), cone / 2)

    def seen_from(self, eye: Array) -> tuple[Array, Array]:
        rows = self._light_from_world @ transforms.translation(eye)
        rows[3] = -rows[2]
        return rows, np.zeros(2)

    def scene_window(self, region: Region, size: int) -> Window:
        left, bottom, right, top = self.bounds
        texel = max(right - left, top - bottom, 1e-6) / (size - 2 * BORDER_TEXELS)
        return Window((left + right) / 2, (bottom + top) / 2, texel)

    def space(self, window: Window, size: int) -> LightSpace:
        """A blocker at depth b shades a receiver at depth r over radius × (1/b − 1/r) of tangent.

        Height is (1/depth − 1/far) / (1/near − 1/far), so that is a constant times their Δheight.
        """
        near, far, texel = self._near, self._far, window.texel
        projection = transforms.perspective(*window.corners(size), near, far)
        return LightSpace(
            clip_from_world=projection @ self._light_from_world,
            size=size,
            penumbra_scale=self._radius / texel * (1 / near - 1 / far),
            texel_width=texel,
            texel_height=(texel * near / (far - near), texel * far / (far - near)),
            far_over_near=far / near,
            fade_distance=math.inf,
        )
