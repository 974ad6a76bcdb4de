"""Painted textures: tiling noise for surfaces, and drawn sprigs and blades for cards."""

from functools import cache

import numpy as np
import scipy
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from shadows.scene.model import Texture
from shadows.scene.transforms import Array, unit

Rgb = tuple[int, int, int]

_CARD = 256
_OVERSAMPLE = 3


def noise(seed: int, size: int, roughness: float, lowest: float = 1, stretch: float = 1) -> Array:
    """Tiling noise of unit deviation. Amplitude falls as frequency ** -roughness, from `lowest`."""
    rows, columns = np.fft.fftfreq(size, 1 / size), np.fft.rfftfreq(size, 1 / size)
    frequency = np.hypot(rows[:, None] * stretch, columns)
    spectrum = np.fft.rfft2(np.random.default_rng(seed).normal(size=(size, size)))
    field = np.fft.irfft2(spectrum * (frequency >= lowest) / np.maximum(frequency, 1) ** roughness)
    return np.asarray(field / field.std())


def _mix(first: ArrayLike, second: ArrayLike, share: Array) -> Array:
    weight = np.clip(share, 0, 1)[..., None]
    mixed: Array = np.asarray(first) * (1 - weight) + np.asarray(second) * weight
    return mixed


def _opaque(color: Array, shade: Array) -> Texture:
    rgb = np.clip(color * (1 + shade[..., None]), 0, 255)
    return Texture(np.dstack([rgb, np.full(shade.shape, 255)]).astype(np.uint8))


@cache
def stone() -> Texture:
    color = _mix((208, 196, 172), (176, 166, 148), 0.4 + 0.3 * noise(1, 512, 1.3, 2))
    color = _mix(color, (128, 132, 96), 0.3 * (noise(2, 512, 1.1, 3) - 1.0))  # lichen
    pits = np.clip(noise(3, 512, 0.6, 30) - 1.8, 0, 1)
    return _opaque(color, 0.025 * noise(4, 512, 0.5) - 0.25 * pits)


def _bumps(heights: Array) -> Texture:
    """The normal map of a tiling surface whose heights are in texels."""
    down, right = ((np.roll(heights, -1, i) - np.roll(heights, 1, i)) / 2 for i in (0, 1))
    normals = unit(np.dstack([-right, down, np.ones_like(heights)]))
    pixels = np.dstack([127.5 + 127.5 * normals, np.full(heights.shape, 255)])
    return Texture(pixels.round().astype(np.uint8), srgb=False)


@cache
def stone_bumps() -> Texture:
    pits = np.clip(noise(3, 512, 0.6, 30) - 1.8, 0, 1)
    return _bumps(0.5 * noise(16, 512, 1.6, 6) - 0.9 * pits)


@cache
def flagstones() -> tuple[Texture, Texture]:
    """The colours and the normal map of four by four pale slabs, in courses."""
    size, slab = 1024, 256
    rows, columns = np.indices((size, size))
    columns = (columns + slab // 2 * (rows // slab % 2)) % size
    to_joint = np.minimum(
        *(np.abs((each + slab / 2) % slab - slab / 2) for each in (rows, columns))
    )
    joints = np.exp(-np.square(to_joint / 1.8))
    shades = np.random.default_rng(17).normal(size=(4, 4))[rows // slab, columns // slab]
    color = _mix((190, 180, 164), (174, 168, 158), 0.5 + 0.2 * noise(18, size, 1.2, 4))
    shade = 0.012 * shades + 0.012 * noise(19, size, 0.5) - 0.25 * joints
    return _opaque(color, shade), _bumps(0.16 * noise(20, size, 1.6, 12) - 0.5 * joints)


@cache
def plaster() -> Texture:
    color = _mix((240, 236, 228), (226, 219, 208), 0.4 + 0.25 * noise(28, 256, 1.2, 2))
    return _opaque(color, 0.008 * noise(29, 256, 0.4))


@cache
def salt() -> tuple[Texture, Texture]:
    """The colours and the normal map of a crust that has dried into plates with raised rims."""
    size = 768
    seeds = np.random.default_rng(22).random((70, 2)) * size
    bends = np.dstack([3 * noise(seed, size, 1.6, 6) for seed in (23, 24)])
    places = (np.indices((size, size)).transpose(1, 2, 0) + bends) % size
    gaps, _ = scipy.spatial.KDTree(seeds, boxsize=size + 1e-6).query(places, 2)
    rims = np.exp(-np.square((gaps[..., 1] - gaps[..., 0]) / 4))
    color = _mix(
        (222, 214, 204), (240, 237, 232), 0.3 + 0.15 * noise(25, size, 1.0, 3) + 0.7 * rims
    )
    return _opaque(color, 0.01 * noise(26, size, 0.4)), _bumps(
        0.5 * rims + 0.04 * noise(27, size, 1.0, 20)
    )


@cache
def turf() -> Texture:
    color = _mix((92, 122, 52), (138, 150, 70), 0.45 + 0.22 * noise(5, 512, 1.0, 3))
    color = _mix(color, (140, 124, 86), 0.35 * (noise(6, 512, 0.9, 4) - 1.2))  # bare earth
    return _opaque(color, 0.075 * noise(7, 512, 0.35, 20))


@cache
def bark() -> Texture:
    furrows = np.abs(noise(8, 256, 1.2, 6, stretch=4))
    return _opaque(_mix((62, 50, 40), (126, 108, 86), furrows), 0.06 * noise(9, 256, 0.5))


@cache
def birch_bark() -> Texture:
    scars = 2 * (noise(10, 256, 1.3, 4, stretch=0.25) - 0.9)
    return _opaque(_mix((226, 222, 208), (60, 54, 48), scars), 0.04 * noise(11, 256, 0.8))


@cache
def wood() -> Texture:
    grain = 0.5 + 0.25 * noise(12, 256, 0.8, 4, stretch=12)
    return _opaque(_mix((150, 128, 102), (200, 186, 162), grain), 0.03 * noise(13, 256, 1.2))


@cache
def wool() -> Texture:
    return _opaque(np.full(3, 235.0), 0.035 * noise(21, 128, 0.4))


class _Card:
    """A transparent canvas. Points are complex numbers: x + iy, both 0 to 1, y upward."""

    def __init__(self, ground: Rgb) -> None:
        self._side = _CARD * _OVERSAMPLE
        self._image = Image.new("RGBA", (self._side, self._side), (*ground, 0))
        self._pen = ImageDraw.Draw(self._image)

    def blade(
        self, root: complex, span: complex, width: float, color: ArrayLike, bend: float = 0
    ) -> None:
        """A pointed leaf, its halves in two shades. `width` and `bend` are shares of its length."""
        t = np.linspace(0, 1, 12)
        rib = root + span * (t + 1j * bend * t * t)
        for side, shade in ((1j, 1.0), (-1j, 0.88)):
            edge = rib + side * span * width / 2 * np.sin(np.pi * t**0.75)
            outline = np.concatenate([rib, edge[::-1]]) * self._side
            fill = (*np.clip(np.asarray(color) * shade, 0, 255).astype(int).tolist(), 255)
            self._pen.polygon([(p.real, self._side - p.imag) for p in outline], fill=fill)

    def texture(self) -> Texture:
        bands = [band.reduce(_OVERSAMPLE) for band in self._image.split()]
        return Texture(np.array(Image.merge("RGBA", bands)), repeat=(False, False))


@cache
def sprig(color: Rgb, leaf_length: float) -> Texture:
    """A forked twig with leaves along it."""
    rng, card = np.random.default_rng(14), _Card(color)
    twigs = [(0.5 + 0j, 0.8j), (0.5 + 0.14j, 0.28 + 0.36j), (0.5 + 0.22j, -0.28 + 0.38j)]
    for root, span in twigs:
        card.blade(root, span, 0.025, (84, 68, 48))
        count = round(1.25 * abs(span) / leaf_length) + 2
        for i, along in enumerate(np.linspace(0.3, 1, count)):
            turn = 0 if along == 1 else (-1) ** i * rng.uniform(0.7, 1.1)
            leaf = span / abs(span) * np.exp(1j * turn) * leaf_length * rng.uniform(0.8, 1.1)
            tint = rng.uniform(0.82, 1.15) * np.array([rng.uniform(0.9, 1.15), 1, 1])
            card.blade(root + span * along, leaf, 0.6, tint * color, rng.uniform(-0.15, 0.15))
    return card.texture()


@cache
def tuft(blossom: Rgb | None = None) -> Texture:
    """Blades of grass, with flowers among them if these have a colour."""
    rng, card = np.random.default_rng(15), _Card((118, 142, 62))
    for x in rng.uniform(-0.3, 0.3, 26):
        span = complex(0.25 * x, rng.uniform(0.35, 0.7 if blossom else 0.95))
        color = _mix((98, 132, 54), (168, 176, 84), np.array(rng.random()))
        card.blade(0.5 + x - 0.05j, span, 0.05, color, rng.uniform(-0.15, 0.15) - 0.3 * x)
    for x in np.linspace(-0.3, 0.3, 5) if blossom else ():
        head = complex(0.5 + x, rng.uniform(0.6, 0.9))
        card.blade(0.5 + 0.5 * x, head - 0.5 - 0.5 * x, 0.02, (104, 134, 60))
        for petal in np.exp(2j * np.pi * np.arange(7) / 7):
            card.blade(head, 0.065 * petal, 0.65, np.array(blossom))
    return card.texture()
