"""A chapel with stained glass, and a vessel of polished metal."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise, product

import numpy as np
import scipy

from shadows.builtin import shapes, textures
from shadows.builtin.cloister import upright
from shadows.builtin.masonry import plastered, stone, weathered
from shadows.builtin.shapes import Shape
from shadows.scene import transforms
from shadows.scene.model import Material, Model, Texture

_WIDTH, _LENGTH, _HEIGHT, _WALL = 9.0, 14.0, 6.5, 0.3
_SILL, _SPRINGING, _HALF = 1.3, 4.0, 0.62  # of the three windows
_TOP = _SPRINGING + np.sqrt(3) * _HALF
_RUBY, _COBALT, _AMBER = (232, 36, 52), (44, 104, 244), (255, 190, 52)
_EMERALD, _SKY, _PEARL = (44, 200, 116), (110, 190, 255), (255, 240, 205)


Rgb = textures.Rgb
# Of a window: its ground, petals, ring, gold, pearl and studs.
_MOTLEY = [
    (a, b, c, _AMBER, _PEARL, _SKY)
    for a, b, c in ((_COBALT, _RUBY, _EMERALD), (_EMERALD, _COBALT, _RUBY))
]
_JEWELS = [
    ((205, 28, 50), (240, 80, 50), (170, 24, 90), (240, 110, 120), _AMBER, (230, 100, 40)),
    (_AMBER, (255, 140, 40), (150, 210, 70), (255, 215, 90), _PEARL, _EMERALD),
    ((60, 140, 255), (50, 210, 240), (110, 110, 255), _SKY, (200, 235, 255), _SKY),
]


@cache
def _stained(palette: tuple[Rgb, ...], shift: int) -> Texture:
    """Three roundels on a ground of diamonds. Each piece is the cell of one point, set in lead."""
    ground, petal, ring, gold, pearl, stud = palette
    roundels, tall = np.array([0.7, 1.85, 3.0]), _TOP - _SILL
    pieces: list[tuple[float, ...]] = []
    for y in roundels:
        pieces.append((0.0, y, *gold))
        for radius, count, colors in ((0.23, 8, (petal, pearl)), (0.43, 16, (gold, ring))):
            turns = np.exp(2j * np.pi * (np.arange(count) + 0.5) / count) * radius
            pieces += [
                (z.real, y + z.imag, *colors[i // (count // 8) % 2]) for i, z in enumerate(turns)
            ]
    for column, row in product(range(-5, 6), range(22)):
        x, y = 0.14 * column, 0.18 * row
        if (column + row) % 2 == 0 and np.hypot(x, y - roundels).min() > 0.56:
            pieces.append((x, y, *(stud if (column % 4, row % 2) == (0, 0) else ground)))
    table, places = (
        np.array(pieces),
        shapes.grid(np.linspace(-_HALF, _HALF, 256), np.linspace(tall, 0, 768)),
    )
    gaps, nearest = scipy.spatial.KDTree(table[:, :2]).query(places, 2)
    lead = np.clip((gaps[..., 1:] - gaps[..., :1] - 0.012) / 0.008, 0.08, 1)
    shades = np.random.default_rng(shift).uniform(0.86, 1, len(table))[nearest[..., :1]]
    streaks = 1 + 0.03 * np.tile(textures.noise(shift, 256, 1.4, 6), (3, 1))[..., None]
    colors = table[nearest[..., 0], 2:] * lead * shades * streaks
    return Texture(np.insert(colors.clip(0, 255), 3, 255, axis=2).astype(np.uint8), (False, False))


def _window_wall(rng: np.random.Generator, pitch: float) -> list[Shape]:
    """It runs along x, and has three pointed openings."""

    def slab(left: float, right: float, bottom: float, top: float, depth: float = _WALL) -> Shape:
        return shapes.block(right - left, top - bottom, depth).at((left + right) / 2, bottom, 0)

    middles = pitch * np.arange(-1, 2)
    edges = np.r_[-_LENGTH / 2, np.add.outer(middles, (-_HALF, _HALF)).ravel(), _LENGTH / 2]
    pieces = [slab(left, right, 0, _HEIGHT) for left, right in edges.reshape(-1, 2)]
    turns = np.linspace(0, np.pi / 3, 7)
    arc = np.c_[_HALF * (2 * np.cos(turns) - 1), _SPRINGING + 2 * _HALF * np.sin(turns)]
    for x in middles:
        pieces.append(slab(x - _HALF, x + _HALF, 0, _SILL - 0.1))
        pieces.append(slab(x - _HALF - 0.1, x + _HALF + 0.1, _SILL - 0.1, _SILL, _WALL + 0.2))
        for a, b in pairwise([*arc, *(arc[-2::-1] * (-1, 1))]):
            over = np.array([b, a, (a[0], _HEIGHT), (b[0], _HEIGHT)])
            pieces.append(upright(over, _WALL).at(x, 0, 0))
        frame = np.array([(_HALF, _SILL), *arc, *(arc[-2::-1] * (-1, 1)), (-_HALF, _SILL)])
        path = np.insert(frame + 0.07 * np.sign(frame - (0, _SILL)), 2, _WALL / 2, axis=1)
        pieces.append(weathered(rng, shapes.tube(path, 0.06, 8)).at(x, 0, 0))
    return pieces


def _walls(rng: np.random.Generator, pitch: float) -> Shape:
    walls = [piece.at(0, 0, -_WIDTH / 2) for piece in _window_wall(rng, pitch)]
    walls.append(shapes.block(_LENGTH, _HEIGHT, _WALL).at(0, 0, _WIDTH / 2))
    walls += [shapes.block(_WALL, _HEIGHT, _WIDTH).at(x * _LENGTH / 2, 0, 0) for x in (-1, 1)]
    walls.append(shapes.block(_LENGTH + 1, _WALL, _WIDTH + 1).at(0, _HEIGHT, 0))
    return shapes.join(walls)


def chapel(rng: np.random.Generator) -> Model:
    """A room 14 m by 9 m with no floor. Its windows are in the wall toward -z."""
    masonry = _walls(rng, 1.9)
    masonry.vertices["uv"] = masonry.vertices["position"] @ np.array([(1, 0), (0, 1), (1, 0)]) / 2
    masonry.vertices["uv"][:, 1] += (
        masonry.vertices["position"][:, 2] * masonry.vertices["normal"][:, 1] / 2
    )
    glass = [_stained(_MOTLEY[number % 2], number % 2) for number in range(3)]
    return shapes.model((masonry, stone()), *_panes(glass, 1.9))


def white_chapel(rng: np.random.Generator) -> Model:
    """The same room, limewashed, with a red, a gold and a blue window far enough apart to tell."""
    glass = [_stained(palette, number) for number, palette in enumerate(_JEWELS)]
    return shapes.model(plastered(_walls(rng, 3.4)), *_panes(glass, 3.4))


def _panes(glass: list[Texture], pitch: float) -> Iterator[tuple[Shape, Material]]:
    for texture, x in zip(glass, pitch * np.arange(-1, 2), strict=True):
        root, up = np.array([(x, _SILL, -_WIDTH / 2)]), (_TOP - _SILL) * np.array([transforms.Y])
        material = Material(texture=texture, transmission=0.9, roughness=0.2, double_sided=True)
        yield shapes.cards(root, up, _HALF * np.array([transforms.X])), material


def urn(rng: np.random.Generator) -> Model:
    """Of polished metal, 1 m tall. The object's `color` says which metal."""
    heights = np.linspace(0, 1, 48)
    knots = (0, 0.03, 0.09, 0.16, 0.22, 0.34, 0.52, 0.66, 0.76, 0.86, 0.96, 1)
    radii = (0.19, 0.18, 0.07, 0.05, 0.11, 0.25, 0.31, 0.26, 0.12, 0.09, 0.16, 0.2)
    outline = np.c_[scipy.interpolate.PchipInterpolator(knots, radii)(heights), heights]
    lobes = 1 + 0.035 * np.cos(np.linspace(0, 24 * np.pi, 73)) * np.exp(
        -(((heights[:, None] - 0.38) / 0.12) ** 2)
    )
    pieces = [shapes.lathe(outline, 72, lobes), shapes.lathe([(0.2, 1), (0.07, 0.9), (0, 0.9)], 72)]
    turns = np.linspace(-1.9, 2.3, 16)
    handle = shapes.tube(
        np.c_[0.24 + 0.14 * np.cos(turns), 0.76 + 0.14 * np.sin(turns), 0 * turns], 0.02, 10
    )
    pieces += [handle, handle.at(0, 0, 0, 180)]
    return shapes.model(
        (shapes.join(pieces), Material((0.95, 0.95, 0.95, 1.0), metallic=1, roughness=0.28))
    )
