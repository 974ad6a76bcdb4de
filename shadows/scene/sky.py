"""A photograph of the sky, parted into its sun and the light of all the rest.

It is equirectangular: +y is at its top, −z in its middle, and +x right of that.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shadows.scene.light import Sun
from shadows.scene.model import srgb
from shadows.scene.transforms import Array, triple

Radiance = NDArray[np.float32]  # rows × columns × linear RGB, top row first

_WIDEST, _SEARCHED = 4096, 1024  # columns that are drawn, and in which the sun is sought
_LEVELS = (512, 0), (256, 0), (128, 300), (64, 16), (32, 1)  # columns, and the cosine's power
_SUN_CONTRAST = 20  # a sun is this much brighter than the mean of the upper half without its peaks
_SUN_REACH = math.radians(15)  # what is farther from the brightest point is something else
_LEAST_SUN = 0.01  # of the light from the rest; a setting sun gives more, and a glint less
_CORE = 0.01  # of the sun's peak; its dimmer halo adds light, but would double its size
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


class SkyImage(NamedTuple):
    """What frame/sky.glsl reads."""

    background: Radiance
    levels: list[Radiance]  # with no sun, ever more blurred; the last is what a matte surface gets
    sun: Sun | None

    @classmethod
    def of(cls, pixels: Radiance, intensity: float, rotation_degrees: float) -> "SkyImage":
        """It is turned about +y as an object is."""
        columns = min(max(pixels.shape[1], _SEARCHED), _WIDEST)
        background = resized(pixels, columns) * np.float32(intensity)
        background = np.roll(background, -round(columns * rotation_degrees / 360), axis=1)
        sun, rest = _parted(resized(background, _SEARCHED))
        levels = [_blurred(rest, n, power) if power else resized(rest, n) for n, power in _LEVELS]
        return cls(background, levels, sun)


def directions(columns: int) -> tuple[Array, Array]:
    """Through each texel's centre, and its solid angle."""
    step = 2 * math.pi / columns
    across = (np.arange(columns) + 0.5) * step - math.pi
    up = math.pi / 2 - (np.arange(columns // 2)[:, None] + 0.5) * step
    parts = np.cos(up) * np.sin(across), np.sin(up), -np.cos(up) * np.cos(across)
    return np.stack(np.broadcast_arrays(*parts), axis=2), np.cos(up) * np.full(columns, step**2)


def _parted(pixels: Radiance) -> tuple[Sun | None, Radiance]:
    """The sun is the excess over a threshold, round the brightest point."""
    ways, angles = directions(pixels.shape[1])
    luminance, upper = pixels @ _LUMINANCE, slice(len(pixels) // 2)
    calm = np.minimum(luminance[upper], np.percentile(luminance[upper], 99))
    usual = float(np.average(calm, weights=angles[upper]))
    is_near = ways @ ways.reshape(-1, 3)[luminance.argmax()] > math.cos(_SUN_REACH)
    share = is_near * np.maximum(1 - _SUN_CONTRAST * usual / np.maximum(luminance, 1e-20), 0)
    weights = share * angles
    color = np.tensordot(weights, pixels, 2) / math.pi  # a light's intensity is irradiance over π
    if color @ _LUMINANCE <= _LEAST_SUN * usual:
        return None, pixels
    # Over a disc of radius r, the mean of the directions has the length (1 + cos r) / 2.
    core = weights * luminance * (luminance > _CORE * luminance.max())
    mean = np.average(ways.reshape(-1, 3), axis=0, weights=core.ravel())
    radius = math.acos(min(2 * float(np.linalg.norm(mean)) - 1, 1))
    sun = Sun(
        direction=triple(-mean),
        angular_diameter_degrees=2 * math.degrees(radius),
        color=triple(srgb(color / color.max()).clip(0, 1)),
        intensity=min(float(color.max()), 1e12),
    )
    return sun, (pixels * (1 - share)[..., None]).astype(np.float32)


def resized(pixels: Radiance, columns: int) -> Radiance:
    """The light of each part stays as it is."""
    how = Image.Resampling.BOX if columns <= pixels.shape[1] else Image.Resampling.BILINEAR
    channels = (Image.fromarray(np.ascontiguousarray(each)) for each in pixels.transpose(2, 0, 1))
    return np.dstack([np.asarray(each.resize((columns, columns // 2), how)) for each in channels])


def _blurred(pixels: Radiance, columns: int, power: int) -> Radiance:
    """The mean round each direction, weighted by this power of the cosine."""
    source, (ways, angles) = resized(pixels, 64).reshape(-1, 3), directions(64)
    toward = directions(columns)[0].astype(np.float32)
    cosines = (toward @ ways.reshape(-1, 3).T.astype(np.float32)).clip(1e-30 ** (1 / power), 1)
    weights = cosines**power * angles.ravel().astype(np.float32)
    return np.asarray(weights @ source / weights.sum(axis=2, keepdims=True), np.float32)
