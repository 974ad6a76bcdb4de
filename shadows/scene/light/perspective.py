"""The maps of a light that has a position."""

import math

import numpy as np

from shadows.scene import transforms
from shadows.scene.light.local import LocalLamp
from shadows.scene.light_space import (
    BORDER_TEXELS,
    MAX_MARGIN_FRACTION,
    ROUND,
    LightSpace,
    Outline,
    Projection,
    Region,
    Window,
)
from shadows.scene.transforms import Array

NEAR_FRACTION = 0.005  # the closest near plane, as a fraction of the distance to the target
_NEAREST_BLOCKER = 0.15  # of the receivers' distance: windows have room for its penumbra,
_MOST_MARGIN = 3.0  # up to this tangent
_WIDEST_FACE = math.atan(3.0)  # off its axis; a wider one has too few texels left for its own part


class Perspective(Projection):
    """The plane one metre in front of a light, so that its coordinates are tangents."""

    def __init__(
        self,
        light: LocalLamp,
        axes: Array,
        hull: Array,
        *,
        cone: float,
        least_near: float,
        radius: float,
        whole_radius: float,
        outline: Outline = ROUND,
        rim_distance: float = math.inf,
    ) -> None:
        """It lights tangents up to `cone` each way. `radius` is of a disc round its outline."""
        self._radius, self._outline = radius, outline
        # A rim this far past the edge of a bulb's face still shades that edge.
        beyond = math.asin(min(outline.sphere_radius / max(rim_distance, 1e-30), 1))
        self._rim_tangent = math.tan(min(math.pi / 4 + beyond, _WIDEST_FACE)) if beyond else 0.0
        self._light_from_world = axes @ transforms.translation(np.negative(light.position))
        points = transforms.apply(self._light_from_world, hull).T
        nearest, farthest = -float(points[2].max()), -float(points[2].min())
        self._near = max(0.98 * nearest, least_near)
        self._far = max(1.02 * min(farthest, light.range or math.inf), 1.1 * self._near)
        # A caster just outside the cone still shades its rim.
        cone += min(whole_radius / self._near, 2 * MAX_MARGIN_FRACTION * cone)
        self._cone, self.bounds = cone, (-cone, -cone, cone, cone)
        if nearest > 0:
            tangents = (points[:2] / -points[2]).clip(-cone, cone)
            self.bounds = *tangents.min(axis=1).tolist(), *tangents.max(axis=1).tolist()
        self.widest_penumbra = min(radius * (1 / self._near - 1 / self._far), cone / 2)

    def extra_margin(self, depth: float) -> float:
        """A light that is large beside its receivers' distance has blockers far off to the side."""
        nearest = max(self._near, _NEAREST_BLOCKER * depth)
        wanted = min(self._radius * (1 / nearest - 1 / depth), _MOST_MARGIN)
        return max(wanted - self.widest_penumbra, self._rim_tangent - self._cone, 0)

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
            outline=self._outline,
            corner=window.corners(size)[0],
        )
