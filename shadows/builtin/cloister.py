"""A cloister's buildings, and the timber and pots in its court."""

from functools import cache
from itertools import pairwise, product

import numpy as np

from shadows.builtin import shapes, textures
from shadows.builtin.masonry import plastered, stone, stonework, weathered
from shadows.builtin.plants import leafy
from shadows.builtin.shapes import Shape
from shadows.scene import transforms
from shadows.scene.model import Material, Model
from shadows.scene.transforms import Array, unit

_BAYS, _BAY, _SPRINGING, _EAVES = 7, 2.0, 2.15, 3.55
_CLAY = (0.62, 0.24, 0.13)
_UPRIGHT = transforms.rotation(transforms.X, 90)


def upright(outline: Array, depth: float, bevel: float = 0.0) -> Shape:
    """A convex outline of (x, y), counter-clockwise from the front, `depth` thick about z = 0."""
    return shapes.prism(outline * (1, -1), depth, bevel).moved(_UPRIGHT).at(0, 0, -depth / 2)


@cache
def _pillar() -> Shape:
    top = _SPRINGING - 0.1
    foot = [(0.19, 0.2), (0.2, 0.24), (0.15, 0.29), (0.16, 0.33), (0.125, 0.37)]
    shaft = [(0.125, 0.37), (0.125, 0.9), (0.105, top - 0.33)]
    capital = [(0.105, top - 0.34), (0.135, top - 0.31), (0.115, top - 0.27), (0.15, top - 0.12)]
    rounds = (shapes.lathe(each, 14) for each in (foot, shaft, [*capital, (0.23, top)]))
    blocks = shapes.block(0.42, 0.2, 0.42, 0.015), shapes.block(0.46, 0.1, 0.46).at(0, top, 0)
    return shapes.join([*rounds, *blocks])


@cache
def _voussoirs() -> list[tuple[Shape, Shape]]:
    """The wedges of a round arch about x = 0, each with the wall over it."""
    angles = np.linspace(0, np.pi, 12)
    ways, pairs = np.stack([np.cos(angles), np.sin(angles)], axis=1), []
    for a, b in pairwise(ways):
        wedge = np.array([0.8 * a, _BAY / 2 * a, _BAY / 2 * b, 0.8 * b])
        over = np.array([b * (1, 0.97), a * (1, 0.97), (a[0], 0), (b[0], 0)]) * _BAY / 2
        over[2:, 1] = _EAVES - _SPRINGING
        pairs.append((upright(wedge, 0.42, 0.012), upright(over, 0.36).tinted((1, 0.93, 0.8))))
    return pairs


def _bay(rng: np.random.Generator) -> Shape:
    pieces = (each for wedge, over in _voussoirs() for each in (weathered(rng, wedge), over))
    return shapes.join(pieces).at(0, _SPRINGING, 0)


def _arcade(rng: np.random.Generator) -> list[Shape]:
    edges = _BAY * (np.arange(_BAYS + 1) - _BAYS / 2)
    pieces = [weathered(rng, _pillar()).at(x, 0, 0) for x in edges]
    for x in edges[:-1] + _BAY / 2:
        pieces.append(_bay(rng).at(x, 0, 0))
        pieces.append(weathered(rng, shapes.block(_BAY, 0.14, 0.54, 0.02)).at(x, _EAVES, 0))
    return pieces


def arcade(rng: np.random.Generator) -> Model:
    """Seven open arches, 14 m along x."""
    return stonework(*_arcade(rng))


def _tiles(rng: np.random.Generator, length: float, run: float, rise: float) -> Shape:
    """Rows of half-round tiles, which climb toward -z."""
    slope, rows = np.array([0, rise, -run]), []
    spans = pairwise(np.linspace(0, 1, 4))
    row = [shapes.tube(np.outer([low, high + 0.02], slope), (0.1, 0.07), 5) for low, high in spans]
    for x in np.arange(-length / 2, length / 2, 0.24):
        for tile in row:
            rows.append(tile.at(x, 0, 0).tinted(rng.uniform(0.65, 1.1) * np.array(_CLAY)))
    corners = np.array([(-1, 0), (1, 0), (1, 1), (-1, 1)])
    deck = np.outer(corners[:, 0], transforms.X) * length / 2 + np.outer(corners[:, 1], slope)
    boards = shapes.polygon(deck), shapes.polygon(deck[::-1]).at(0, -0.04, 0)
    return shapes.join([*rows, shapes.join(boards).tinted(0.2)])


def _opening(height: float) -> Shape:
    """A dark door or window, one metre wide."""
    turn = np.linspace(0, np.pi, 9)
    head = 0.5 * np.c_[np.cos(turn), np.sin(turn)] + (0, height - 0.5)
    return upright(np.array([(-0.5, 0), (0.5, 0), *head]), 0.08).tinted((0.16, 0.1, 0.07))


def gallery(rng: np.random.Generator) -> Model:
    """The arcade with a tiled roof, and a plastered wall 2.6 m behind it. Both run on at +x."""
    length, depth = _BAYS * _BAY + 2.6, 2.6
    wall = shapes.block(length, _EAVES + 1.3, 0.4).at(1.3, 0, -depth - 0.2).tinted((1, 0.8, 0.56))
    roof = _tiles(rng, length + 0.5, depth + 0.9, 1.35).at(1.3, _EAVES + 0.16, 0.45)
    doors = [_opening(2.3).at(x, 0, -depth) for x in (-4, 0, 4)]
    return stonework(*_arcade(rng), wall, roof, *doors)


def _doorways(rng: np.random.Generator, length: float, height: float, doors: Array) -> list[Shape]:
    """A wall along x with round-headed openings, and their frames."""
    half, springing, depth = 0.6, 1.85, 0.4
    edges = np.r_[-length / 2, np.add.outer(doors, (-half, half)).ravel(), length / 2]
    plaster = [
        shapes.block(b - a, height, depth).at((a + b) / 2, 0, 0) for a, b in edges.reshape(-1, 2)
    ]
    turns, frames = np.linspace(0, np.pi, 10), []
    arc = np.c_[np.cos(turns), np.sin(turns)]
    for x in doors:
        for a, b in pairwise(arc):
            over = np.array([b, a, (a[0], 0), (b[0], 0)]) * half + (x, springing)
            over[2:, 1] = height
            plaster.append(upright(over, depth))
            wedge = np.add([0.58 * a, 0.8 * a, 0.8 * b, 0.58 * b], (x, springing))
            frames.append(weathered(rng, upright(wedge, depth + 0.08, 0.012)))
        for side, course in product((-0.69, 0.69), range(5)):
            jamb = shapes.block(0.22, springing / 5, depth + 0.08, 0.012)
            frames.append(weathered(rng, jamb).at(x + side, course * springing / 5, 0))
    return [shapes.join(plaster), shapes.join(frames)]


def walk(rng: np.random.Generator) -> Model:
    """As the gallery, but its three doorways lead out through the wall."""
    length, depth = _BAYS * _BAY + 2.6, 2.6
    pieces = _doorways(rng, length, _EAVES + 1.3, np.array([-4.0, 0.0, 4.0]) - 1.3)
    wall, frames = (piece.at(1.3, 0, -depth - 0.2) for piece in pieces)
    roof = _tiles(rng, length + 0.5, depth + 0.9, 1.35).at(1.3, _EAVES + 0.16, 0.45)
    # The loft is solid up to the roof's boards, so that no dark gap shows under the eaves.
    loft = np.array([(-0.25, 0), (depth + 0.1, 0), (depth + 0.1, 1.255), (-0.25, 0.117)])
    ceiling = upright(loft, length - 0.02).at(1.3, _EAVES + 0.1, 0, 90)
    limewashed = shapes.model(plastered(shapes.join([wall, ceiling]).tinted((1.12, 0.92, 0.54))))
    return Model([*stonework(*_arcade(rng), frames, roof).parts, *limewashed.parts])


def _tower(rng: np.random.Generator) -> Shape:
    pieces = [shapes.block(5, 18, 5), shapes.block(5.3, 0.3, 5.3, 0.05).at(0, 18, 0)]
    for yaw in range(0, 360, 90):
        side = [_bay(rng).at(x, 0, 0) for x in (-1, 1)]
        side += [_pillar(), shapes.block(0.7, _EAVES, 0.7).at(2.15, 0, -0.1)]
        pieces.append(shapes.join(side).at(0, 18.3, 2.25).at(0, 0, 0, yaw))
    spire = shapes.turned([(0, 0), (3.9, 0), (0, 3.2)], 4).at(0, 18.3 + _EAVES, 0, 45)
    spire.vertices["normal"] = 0
    return shapes.join([*pieces, spire.tinted(_CLAY)])


def church(rng: np.random.Generator) -> Model:
    """A nave 32 m along x, with eaves at 13 m over z = 0, and a tower at its +x end."""
    gable = np.array([(-4.2, 0), (4.2, 0), (0, 3)])
    pieces = [shapes.block(32, 13, 8).at(0, 0, 4), _tower(rng).at(18.5, 0, 4)]
    pieces.append(upright(gable, 32.4).at(0, 13, 0, 90).at(0, 0, 4).tinted(_CLAY))
    for x in range(-14, 15, 4):
        buttress = upright(np.array([(0, 0), (1.3, 0), (1.1, 8), (0, 11)]), 0.8)
        pieces += [weathered(rng, buttress).at(x - 1.6, 0, 0, 90), _opening(3.5).at(x, 6, 0)]
    return stonework(*pieces)


def _timber(rng: np.random.Generator, pieces: list[Shape]) -> tuple[Shape, Material]:
    shape = shapes.join(weathered(rng, piece) for piece in pieces)
    return shape, Material((0.8, 0.66, 0.52, 1.0), textures.wood())


def pergola(rng: np.random.Generator) -> Model:
    """Rafters on posts, 3 m by 6 m along z, and 2.9 m tall."""
    pieces = [shapes.block(0.13, 2.6, 0.13).at(x, 0, z) for x in (-1.4, 1.4) for z in (-3, 0, 3)]
    pieces += [shapes.block(0.09, 0.16, 6.8).at(x, 2.6, 0) for x in (-1.4, 1.4)]
    pieces += [shapes.block(3.6, 0.11, 0.05).at(0, 2.76, z) for z in np.linspace(-3, 3, 11)]
    return shapes.model(_timber(rng, pieces))


def vine(rng: np.random.Generator) -> Model:
    """It climbs a post of the pergola, and spreads over its rafters."""
    turns = np.linspace(0, 1, 28)
    twist = np.c_[0.11 * np.cos(14 * turns) - 1.4, 2.9 * turns, 0.11 * np.sin(14 * turns)]
    stem = shapes.tube(twist, 0.04 - 0.02 * turns, 5)
    clumps = rng.uniform((-1.7, 2.9, -3.2), (1.7, 3.0, 3.2), (34, 3))
    roots = np.concatenate([clumps, twist[12::5]]).repeat(7, axis=0)
    roots += rng.normal(0, (0.16, 0.07, 0.16), roots.shape)
    ups = unit(rng.normal((0, -0.15, 0), (1, 0.45, 1), roots.shape))
    rights = unit(np.cross(ups, rng.normal(transforms.Y, 0.4, roots.shape)))
    shades = rng.uniform(0.7, 1.1, (len(roots), 1)) * rng.normal(1, (0.1, 0.03, 0), roots.shape)
    leaves = shapes.cards(roots, 0.62 * ups, 0.31 * rights).tinted(shades.repeat(4, axis=0))
    foliage = leafy(textures.sprig((122, 156, 56), 0.2))
    return shapes.model((stem, Material(texture=textures.bark())), (leaves, foliage))


def lattice(rng: np.random.Generator) -> Model:
    """A screen of crossed laths, 2.4 m along x and 2.4 m tall."""
    side = 2.4
    pieces = [shapes.block(0.08, side + 0.1, 0.08).at(x, 0, 0) for x in (-side / 2, side / 2)]
    pieces += [shapes.block(side, 0.07, 0.06).at(0, y, 0) for y in (0.02, side - 0.02)]
    for shift in np.linspace(-side, side, 13)[1:-1]:
        length = np.sqrt(2) * (side - abs(shift))
        lath = shapes.block(0.07, length, 0.014).at(0, -length / 2, 0)
        for way in (-1, 1):
            leaning = lath.moved(transforms.rotation(transforms.Z, 45 * way))
            pieces.append(leaning.at(way * shift / 2, (side + shift) / 2, 0.007 * way))
    return shapes.model(_timber(rng, pieces))


def pot(rng: np.random.Generator) -> Model:
    """A clay pot, 0.55 m tall."""
    belly = shapes.lathe([(0.17, 0), (0.25, 0.14), (0.3, 0.32), (0.29, 0.47)], 18)
    lip = shapes.turned([(0.29, 0.47), (0.33, 0.48), (0.33, 0.55), (0.27, 0.55), (0.27, 0.5)], 18)
    soil = shapes.turned([(0.27, 0.5), (0, 0.5)], 18).tinted(0.15)
    return shapes.model((weathered(rng, shapes.join([belly, lip, soil])).tinted(_CLAY), stone()))
