"""How a light sees the scene: its plane, a window on that plane, and the map behind the window.

*Map space* is (texel x, texel y, height). Height is one minus what the depth buffer holds: 1 at
the near plane and 0 at the far one. Planes stay planes in it, and for every light a blocker
Δheight above a point throws a penumbra whose radius is `penumbra_scale` × Δheight texels.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shadows.scene.camera import Camera
from shadows.scene.transforms import Array

BORDER_TEXELS = 3  # left empty, so that a tap past the map's edge finds no blocker
MAX_MARGIN_FRACTION = 1 / 6  # of the lit width, on each side: 256 texels of 2048

Box = tuple[float, float, float, float]  # on a light's plane: left, bottom, right and top


@dataclass(frozen=True)
class Region:
    """A sphere round what the camera sees out to `distance`."""

    centre: Array
    radius: float
    distance: float

    @classmethod
    def seen_by(cls, camera: Camera, aspect: float, distance: float) -> "Region":
        """Its radius is the same however the camera moves, so texels keep their size."""
        corner = math.atan(math.hypot(*camera.half_extent(aspect)))
        if corner < math.pi / 4:
            ahead = radius = distance / (2 * math.cos(corner))
        else:
            ahead, radius = distance * math.cos(corner), distance * math.sin(corner)
        return cls(camera.forward * ahead + camera.position, radius, distance)


class Window(NamedTuple):
    """The square of a light's plane that one map shows: its centre, and the width of a texel."""

    x: float
    y: float
    texel: float
    fade_distance: float = math.inf  # from the camera, where shadows end

    @classmethod
    def snapped(
        cls, x: float, y: float, texel: float, fade_distance: float, move: int = 1
    ) -> "Window":
        """A window that moves by `move` whole texels at a time, or edges would crawl."""
        step = move * texel
        return cls(round(x / step) * step, round(y / step) * step, texel, fade_distance)

    def is_near(self, other: "Window", texels: float) -> bool:
        return max(abs(self.x - other.x), abs(self.y - other.y)) <= texels * self.texel

    def holds(self, box: Box, size: int) -> bool:
        (left, bottom), (right, top) = self.corners(size - 2 * BORDER_TEXELS)
        return left <= box[0] and bottom <= box[1] and box[2] <= right and box[3] <= top

    def resized(self, size: int, new_size: int) -> "Window":
        """What shows the same in a map of another size."""
        scale = (size - 2 * BORDER_TEXELS) / (new_size - 2 * BORDER_TEXELS)
        return self._replace(texel=self.texel * scale)

    def shifted(self, texels: tuple[float, float]) -> "Window":
        x, y, texel, fade_distance = self
        return Window(x + texels[0] * texel, y + texels[1] * texel, texel, fade_distance)

    def corners(self, size: int) -> tuple[tuple[float, float], tuple[float, float]]:
        half = size / 2 * self.texel
        return (self.x - half, self.y - half), (self.x + half, self.y + half)


class Outline(NamedTuple):
    """A light's shape in its maps, inside the unit disc. shadow/outline.glsl reads it."""

    axes: tuple[float, float, float, float] = (1.0, 0.0, 0.0, 1.0)  # of the unit disc or square
    is_square: bool = False
    sphere_radius: float = 0.0  # if it is a sphere's, which stretches away from the map's axis


ROUND = Outline()


@dataclass(frozen=True)
class LightSpace:
    """One map's matrix, and the constants of its map space."""

    clip_from_world: Array
    size: int
    penumbra_scale: float  # texels of penumbra radius per unit of height
    texel_width: float  # in metres; for a spot, one metre from the light
    texel_height: tuple[float, float]  # a texel's width as a height, at the far and near planes
    far_over_near: float  # 1 for a sun, whose depth is linear
    fade_distance: float  # from the camera, where shadows end; infinite if the map holds them all
    outline: Outline = ROUND
    corner: tuple[float, float] = (0.0, 0.0)  # a perspective map's first, as tangents

    @property
    def map_from_world(self) -> Array:
        return map_from_clip(self.size) @ self.clip_from_world


# Takes a view's clip space to that in which its maps are drawn; see shadow/depth.glsl.
DRAWN_FROM_CLIP = np.array([(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 0.5, -0.5), (0, 0, 0, 1)])


def heights_of(depths: NDArray[np.float32]) -> NDArray[np.float32]:
    """From a light's depth buffer."""
    return np.maximum(1 - 2 * depths, 0)


@cache
def map_from_clip(size: int) -> Array:
    half = size / 2
    return np.array([(half, 0, 0, half), (0, half, 0, half), (0, 0, -0.5, 0.5), (0, 0, 0, 1)])


class Projection(ABC):
    """How one light sees one scene. All of its maps are windows on one plane."""

    fades: ClassVar[bool] = False  # whether `shadow.distance` ends its shadows
    bounds: Box  # of all that the light could shade or be shaded by
    own_bounds: Box | None = None  # of the receivers that are its own, if other faces have the rest
    widest_penumbra: float  # the largest radius that anything in the scene could throw
    least_texel = 0.0  # of cascade 0, for a technique that would cut that off in a finer one
    split_texel = 0.0  # the least that holds the lower part of a wide cone, if those are split

    def extra_margin(self, depth: float) -> float:
        """What a window needs beyond `widest_penumbra` and `bounds`, for receivers at a depth."""
        return 0.0

    @abstractmethod
    def seen_from(self, eye: Array) -> tuple[Array, Array]:
        """A matrix and an origin. The matrix takes an offset from the eye to (x w, y w, _, w).

        (x, y) is relative to the origin, which keeps it small enough for a GPU's floats, and w is
        the metres that one unit of the plane spans there.
        """

    @abstractmethod
    def scene_window(self, region: Region, size: int) -> Window:
        """The single map of `fit = "scene"`: on all the scene, or on the region if that is less."""

    @abstractmethod
    def space(self, window: Window, size: int) -> LightSpace:
        """The map of `size`² texels behind the window."""
