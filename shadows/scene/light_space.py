"""Fits the light's map to the scene, or in a large world to what the camera sees.

*Map space* is (texel x, texel y, height). Height is one minus what the depth buffer holds: 1 at
the near plane and 0 at the far one. Planes stay planes in it, and for both lights a blocker
Δheight above a point throws a penumbra whose radius is `penumbra_scale` × Δheight texels.
"""

import math
from dataclasses import dataclass

import numpy as np

from shadows.scene import transforms
from shadows.scene.camera import Camera
from shadows.scene.light import Light, Spot, Sun, light_axes
from shadows.scene.transforms import Array

_BORDER_TEXELS = 3  # left empty, so that a tap past the map's edge finds no blocker
_MAX_MARGIN_SHARE = 1 / 6  # of the lit width, on each side: 256 texels of 2048
_SPOT_NEAR_SHARE = 0.005  # the closest near plane, as a share of the distance to the target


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


@dataclass(frozen=True)
class LightSpace:
    clip_from_world: Array
    size: int
    penumbra_scale: float  # texels of penumbra radius per unit of height
    texel_width: float  # in metres; for a spot, one metre from the light
    texel_height: tuple[float, float]  # a texel's width as a height, at the far and near planes
    far_over_near: float  # 1 for a sun, whose depth is linear
    fade_distance: float  # from the camera, where shadows end; infinite if the map holds them all

    @property
    def map_from_world(self) -> Array:
        half = self.size / 2
        rows = [[half, 0, 0, half], [0, half, 0, half], [0, 0, -0.5, 0.5], [0, 0, 0, 1]]
        return np.array(rows, dtype=np.float64) @ self.clip_from_world


def fit(
    light: Light,
    hull: Array,
    region: Region,
    size: int,
    jitter_texels: tuple[float, float] = (0.0, 0.0),
    whole_light: Light | None = None,
) -> LightSpace:
    """The light space for a scene inside the convex `hull` of points.

    If `light` is one point of a `whole_light`, the map leaves that light's margin.
    """
    jitter = np.array(jitter_texels)
    whole = whole_light or light
    if isinstance(light, Sun):
        assert isinstance(whole, Sun)
        return _fit_sun(light, hull, region, size, jitter, whole.spread)
    assert isinstance(whole, Spot)
    return _fit_spot(light, hull, size, jitter, whole.radius)


def _fit_sun(
    sun: Sun, hull: Array, region: Region, size: int, jitter: Array, spread: float
) -> LightSpace:
    light_from_world = light_axes(sun.forward)
    points = hull @ light_from_world[:3, :3].T
    low, high = points.min(axis=0), points.max(axis=0)
    scene_width = max(float((high - low)[:2].max()), 1e-6)
    # The depth range holds the whole scene, so casters outside the view still cast.
    near, far = -high[2] - 0.01 * scene_width, -low[2] + 0.01 * scene_width
    view_width = 2 * region.radius
    tallest = float(np.ptp(hull[:, 1]))
    longest_throw = min(far - near, tallest / max(abs(sun.forward[1]), 0.1))
    view_width += 2 * min(spread * longest_throw, _MAX_MARGIN_SHARE * view_width)

    texel = min(scene_width, view_width) / (size - 2 * _BORDER_TEXELS)
    if scene_width <= view_width:
        centre, fade_distance = (low + high)[:2] / 2, math.inf
    else:  # Follow the camera in whole texels, or edges would crawl.
        centre = np.round(light_from_world[:2, :3] @ region.centre / texel) * texel
        fade_distance = region.distance
    centre = centre + jitter * texel
    half = size / 2 * texel
    projection = transforms.orthographic(centre - half, centre + half, near, far)
    texel_height = texel / (far - near)
    return LightSpace(
        clip_from_world=projection @ light_from_world,
        size=size,
        penumbra_scale=sun.spread / texel_height,
        texel_width=texel,
        texel_height=(texel_height, texel_height),
        far_over_near=1.0,
        fade_distance=fade_distance,
    )


def _fit_spot(spot: Spot, hull: Array, size: int, jitter: Array, radius: float) -> LightSpace:
    light_from_world = light_axes(spot.forward) @ transforms.translation(np.negative(spot.position))
    points = transforms.apply(light_from_world, hull)
    depths = -points[:, 2]
    near = max(0.98 * float(depths.min()), _SPOT_NEAR_SHARE * spot.distance)
    far = max(1.02 * float(depths.max()), 1.1 * near)

    # Extents are tangents. A caster just outside the cone still shades its rim.
    cone = math.tan(math.radians(spot.cone_degrees) / 2)
    cone += min(radius / near, 2 * _MAX_MARGIN_SHARE * cone)
    low, high = np.full(2, -cone), np.full(2, cone)
    if depths.min() > 0:
        tangents = points[:, :2] / depths[:, None]
        low, high = tangents.min(axis=0).clip(-cone, cone), tangents.max(axis=0).clip(-cone, cone)
    texel = max(float((high - low).max()), 1e-6) / (size - 2 * _BORDER_TEXELS)
    centre, half = (low + high) / 2 + jitter * texel, size / 2 * texel
    projection = transforms.perspective(centre - half, centre + half, near, far)
    return LightSpace(
        clip_from_world=projection @ light_from_world,
        size=size,
        penumbra_scale=spot.radius / texel * (1 / near - 1 / far),
        texel_width=texel,
        texel_height=(texel * near / (far - near), texel * far / (far - near)),
        far_over_near=far / near,
        fade_distance=math.inf,
    )
