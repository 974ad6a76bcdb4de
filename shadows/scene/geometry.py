"""A batch's triangles in place, and what its material is like at points of them."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray
from PIL import Image

from shadows.scene.facets import card_vertices
from shadows.scene.instances import Batch
from shadows.scene.model import Texture, linear
from shadows.scene.posing import posed_vertices
from shadows.scene.transforms import Array, area_vectors, unit

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

_COLOR_TEXELS = 128  # along a side, that are enough for the colour of bounced light


class Geometry:
    """One batch in place. Triangle i is triangle i % n of the mesh, in instance i // n."""

    def __init__(self, batch: Batch, time: float, origin: Array, leaf_threshold: float) -> None:
        self.batch, self.mesh, self.material = batch, batch.part.mesh, batch.part.mesh.material
        self.vertices = posed_vertices(batch, time, origin).astype(np.float32).reshape(-1, 3)
        firsts = np.arange(0, len(self.vertices), len(self.mesh.vertices))[:, None, None]
        self.triangles = (firsts + self.mesh.triangles).astype(np.int32).reshape(-1, 3)
        self.cutoff, texture = self.material.cutoff, self.material.texture
        if self.cutoff is not None:
            self.cutoff = min(self.cutoff + leaf_threshold - 0.5, max(self.cutoff, 0.999))
            self._alpha = np.ascontiguousarray(texture.pixels[..., 3]) if texture else None

    @cached_property
    def _corners(self) -> Floats:
        """For uv, alpha and colour: the first corner and two edges of each triangle."""
        vertices = self.mesh.vertices
        colors = vertices["color"] * np.array(self.material.color, np.float32)
        corners = np.hstack([vertices["uv"], colors[:, [3, 0, 1, 2]]])[self.mesh.triangles]
        corners[:, 1:] -= corners[:, :1]
        return np.ascontiguousarray(corners.T, np.float32)

    def _interpolated(
        self, triangles: NDArray[Any], u: Floats, v: Floats, channels: int = 6
    ) -> Floats:
        own = triangles % self._corners.shape[2]
        first, along_u, along_v = self._corners[:channels].take(own, axis=2).swapaxes(0, 1)
        return np.asarray(first + u * along_u + v * along_v)

    def is_clipped(self, triangles: NDArray[Any], u: Floats, v: Floats) -> Mask:
        """The alpha test of scene/material.glsl."""
        if self.cutoff is None:
            return np.zeros(len(triangles), bool)
        s, t, alpha = self._interpolated(triangles, u, v, 3)
        if (texture := self.material.texture) and self._alpha is not None:
            alpha = alpha * _sampled(texture, self._alpha, s, t) / 255
        clipped: Mask = alpha < self.cutoff
        return clipped

    def transmittance(self, triangles: NDArray[Any], u: Floats, v: Floats) -> Array:
        """Of glass, as scene/details.glsl has it."""
        material, (s, t, alpha, *color) = self.material, self._interpolated(triangles, u, v)

        def mapped(texture: Texture | None, channel: int) -> Any:
            return _sampled(texture, _in_light(texture, channel), s, t) if texture else 1.0

        copies = self.batch.copies[triangles // len(self.mesh.triangles)]
        base = np.array([each * mapped(material.texture, n) for n, each in enumerate(color)])
        share = material.transmission * mapped(material.transmission_map, 0)
        share *= 1 - material.metallic * mapped(material.roughness_map, 2)
        alpha = alpha * mapped(material.texture, 3) if material.blended else 1.0
        covered = alpha * ~self.is_clipped(triangles, u, v)
        passed: Array = 1 + covered * (share * base * self.batch.group.tints[copies].T - 1)
        return passed.T.clip(0, 1)

    def colors(self, triangles: NDArray[Any], u: Floats, v: Floats) -> tuple[Array, Array]:
        """The share of the light that it sends on, and the light that it gives off."""
        material, (s, t, _, *color) = self.material, self._interpolated(triangles, u, v)

        def mapped(texture: Texture | None) -> Array:
            if not texture:
                return np.ones((len(triangles), 3))
            return np.transpose([_sampled(texture, each, s, t) for each in _shrunk(texture)])

        copies = self.batch.copies[triangles // len(self.mesh.triangles)]
        base = np.transpose(color) * mapped(material.texture) * self.batch.group.tints[copies]
        if material.unlit:
            return 0 * base, base
        return base.clip(0, 1), mapped(material.emission_map) * material.emission

    def is_thin(self, triangles: NDArray[Any]) -> Mask:
        """Whether light on either side counts: they are of a leaf, or of a card."""
        corners = self.mesh.triangles[triangles % len(self.mesh.triangles), 0]
        return np.asarray(self._cards[corners] | self.material.translucent)

    @cached_property
    def _cards(self) -> Mask:
        return card_vertices(self.mesh)

    @property
    def facing_the_origin(self) -> NDArray[np.int32]:
        """Its triangles, of which those that a camera there would cull have collapsed."""
        if self.material.double_sided:
            return self.triangles
        normals = self.front_normals(np.arange(len(self.triangles)))
        is_back = np.einsum("ij,ij->i", normals, self.vertices[self.triangles[:, 0]]) > 0
        return np.where(is_back[:, None], 0, self.triangles)

    def front_normals(self, triangles: NDArray[Any]) -> Array:
        corners = self.vertices[self.triangles[triangles]].astype(np.float64)
        return unit(area_vectors(corners)) * (-1 if self.batch.clockwise else 1)


@lru_cache(16)
def _in_light(texture: Texture, channel: int) -> Floats:
    values = texture.pixels[..., channel] / 255
    return (linear(values) if texture.srgb and channel < 3 else values).astype(np.float32)


@lru_cache(256)
def _shrunk(texture: Texture) -> Floats:
    """Its red, green and blue in linear light, with few texels."""
    picture = Image.fromarray(texture.pixels)  # Pillow leaves clear texels out of a mean
    size = min(picture.width, _COLOR_TEXELS), min(picture.height, _COLOR_TEXELS)
    pixels = np.asarray(picture.resize(size, Image.Resampling.BOX))
    return linear(pixels[..., :3].transpose(2, 0, 1) / 255).astype(np.float32)


def _sampled(texture: Texture, channel: NDArray[Any], s: Floats, t: Floats) -> Floats:
    texels = [
        each % 1 * side - 0.5 if repeats else (each * side - 0.5).clip(0, side - 1)
        for each, side, repeats in zip((t, s), channel.shape, texture.repeat[::-1], strict=True)
    ]
    values: Floats = scipy.ndimage.map_coordinates(
        channel, texels, "f4", int(texture.smooth), "grid-wrap"
    )
    return values
