"""The sun: a disc in the sky, whose maps are orthographic."""

import math
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from shadows.scene import transforms
from shadows.scene.camera import Point, swing
from shadows.scene.light.lamp import Lamp, Surroundings, light_axes
from shadows.scene.light_space import (
    BORDER_TEXELS,
    MAX_MARGIN_FRACTION,
    LightSpace,
    Projection,
    Region,
    Window,
)
from shadows.scene.transforms import Array, triple


class Sun(Lamp):
    """A light so far away that it has one direction and one angular size everywhere."""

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
        return np.array(transforms.direction(self.direction))

    @property
    def spread(self) -> float:
        """The penumbra's radius for each metre between blocker and receiver."""
        return math.tan(math.radians(self.angular_diameter_degrees) / 2)

    def orbited(self, yaw_degrees: float, pitch_degrees: float) -> Self:
        toward_light = swing(-self.forward, yaw_degrees, pitch_degrees)
        return self.model_copy(update={"direction": triple(-toward_light)})

    def moved(self, matrix: Array) -> Self:
        return self.model_copy(update={"direction": triple(matrix[:3, :3] @ self.forward)})

    @property
    def degrees_across(self) -> float:
        return self.angular_diameter_degrees

    def resized(self, degrees_across: float) -> Self:
        return self.model_copy(update={"angular_diameter_degrees": degrees_across})

    def point(self, u: float, v: float, w: float = 0.5) -> Self:
        across = np.array([u, v]) @ light_axes(self.forward)[:2, :3]
        direction = triple(self.forward + self.spread * across)
        return self.model_copy(update={"direction": direction, "angular_diameter_degrees": 0.0})

    @property
    def half_axes(self) -> Array:
        return self.spread * light_axes(self.forward)[:2, :3]

    def toward(self, offsets: NDArray[Any], eye: Array, on_disc: Array) -> tuple[Array, Array]:
        ways = on_disc @ self.half_axes - self.forward
        return ways / transforms.lengths(ways)[:, None], np.full(len(ways), 1e30)

    def projection(self, around: Surroundings, whole: Lamp, face: int) -> Projection:
        return _Orthographic(self, around.hull, (whole if isinstance(whole, Sun) else self).spread)

    def shading(self, eye: Array) -> dict[str, Any]:
        x, y, z = forward = triple(self.forward)
        return {"light_place": (-x, -y, -z, 0.0), "light_forward": forward}


class _Orthographic(Projection):
    """The sun's plane, in metres. The depth range holds the whole scene, so every caster casts."""

    fades = True

    def __init__(self, sun: Sun, hull: Array, whole_spread: float) -> None:
        self._spread, self._light_from_world = sun.spread, light_axes(sun.forward)
        points = self._light_from_world[:3, :3] @ hull.T
        low, high = points.min(axis=1).tolist(), points.max(axis=1).tolist()
        self.bounds = low[0], low[1], high[0], high[1]
        self._width = max(high[0] - low[0], high[1] - low[1], 1e-6)
        self._near, self._far = -high[2] - 0.01 * self._width, -low[2] + 0.01 * self._width
        levels, steepness = hull[:, 1].tolist(), abs(self._light_from_world.item(2, 1))
        tallest, depth = max(levels) - min(levels), self._far - self._near
        self.widest_penumbra = sun.spread * min(depth, tallest / max(steepness, 1e-9))
        self._whole_margin = whole_spread * min(depth, tallest / max(steepness, 0.1))

    def seen_from(self, eye: Array) -> tuple[Array, Array]:
        return self._light_from_world, self._light_from_world[:2, :3] @ eye

    def scene_window(self, region: Region, size: int) -> Window:
        view_width = 2 * region.radius
        view_width += 2 * min(self._whole_margin, MAX_MARGIN_FRACTION * view_width)
        texel = min(self._width, view_width) / (size - 2 * BORDER_TEXELS)
        if self._width <= view_width:
            left, bottom, right, top = self.bounds
            return Window((left + right) / 2, (bottom + top) / 2, texel)
        x, y = (self._light_from_world[:2, :3] @ region.centre).tolist()
        return Window.snapped(x, y, texel, region.distance)

    def space(self, window: Window, size: int) -> LightSpace:
        projection = transforms.orthographic(*window.corners(size), self._near, self._far)
        texel_height = window.texel / (self._far - self._near)
        return LightSpace(
            clip_from_world=projection @ self._light_from_world,
            size=size,
            penumbra_scale=self._spread / texel_height,
            texel_width=window.texel,
            texel_height=(texel_height, texel_height),
            far_over_near=1.0,
            fade_distance=window.fade_distance,
        )
