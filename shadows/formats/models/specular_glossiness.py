"""Turns glTF's older specular-glossiness materials into metallic-roughness ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shadows.formats.models.images import resized
from shadows.scene.model import LUMINANCE, Material, Pixels, Texture, linear, srgb
from shadows.scene.transforms import Array

_DIELECTRIC = 0.04  # what a surface that is no metal reflects, head on
_WHITE = np.full((1, 1, 4), 255, np.uint8)
_ROWS = 64  # of a texture are converted at a time, to spare memory


def with_specular(material: Material, factors: Sequence[float], image: Texture | None) -> Material:
    """The material's colour is the diffuse one. The rest is specular, with glossiness as alpha."""
    if not image and (not material.texture or max(factors[:3]) <= _DIELECTRIC):
        base, (_, roughness, metallic, _) = _converted(np.array(material.color), np.array(factors))
        return replace(material, color=tuple(base.tolist()), roughness=roughness, metallic=metallic)
    layout = material.texture or image
    assert layout
    images = [each.pixels if each else _WHITE for each in (material.texture, image)]
    diffuse, specular = (resized(pixels, *images) for pixels in images)
    colors, finish = np.empty_like(diffuse), np.empty_like(diffuse)
    for rows in (slice(top, top + _ROWS) for top in range(0, len(diffuse), _ROWS)):
        base, rest = _converted(
            _values(diffuse[rows]) * material.color, _values(specular[rows]) * factors
        )
        base[..., :3] = srgb(base[..., :3])
        colors[rows], finish[rows] = (255 * base).round(), (255 * rest).round()
    return replace(
        material,
        color=(1.0, 1.0, 1.0, 1.0),
        texture=replace(layout, pixels=colors),
        roughness=1.0,
        metallic=1.0,
        roughness_map=replace(layout, pixels=finish, srgb=False),
    )


def _values(pixels: Pixels) -> Array:
    return np.dstack([linear(np.arange(256) / 255)[pixels[..., :3]], pixels[..., 3] / 255])


def _converted(diffuse: Array, specular: Array) -> tuple[Array, Array]:
    """The base colour with its alpha; and roughness in green, with the share of metal in blue.

    A share m of metal with the base colour c has the diffuse colour (1 − m)(1 − 0.04) c and the
    specular colour 0.04 (1 − m) + m c. In luminance, that is a quadratic equation in m.
    """
    mirror = specular[..., :3]
    matte = diffuse[..., :3] * (1 - mirror.max(axis=-1, keepdims=True)) / (1 - _DIELECTRIC)
    excess = np.maximum(mirror @ LUMINANCE - _DIELECTRIC, 0)
    half = (matte @ LUMINANCE + excess - _DIELECTRIC) / (2 * _DIELECTRIC)
    metal = (np.sqrt(half**2 + excess / _DIELECTRIC) - half).clip(0, 1) * (excess > 0)
    # The two colours add up to c, whatever m is.
    base = matte + (mirror - _DIELECTRIC * (1 - metal[..., None])).clip(0) * (excess > 0)[..., None]
    ones = np.ones_like(metal)
    finish = np.stack([ones, 1 - specular[..., 3], metal, ones], axis=-1)
    return np.concatenate([base, diffuse[..., 3:]], axis=-1).clip(0, 1), finish.clip(0, 1)
