"""Weathered stonework."""

from itertools import pairwise

import numpy as np

from shadows.builtin import shapes, textures
from shadows.builtin.shapes import Shape
from shadows.scene import transforms
from shadows.scene.model import Material, Model

_COLUMN_HEIGHT = 3.8
_FLUTES = 12


def stone() -> Material:
    return Material(texture=textures.stone(), normal_map=textures.stone_bumps(), roughness=0.7)


def plastered(shape: Shape) -> tuple[Shape, Material]:
    """With a texture that runs on across its pieces."""
    positions, normals = shape.vertices["position"], shape.vertices["normal"]
    shape.vertices["uv"] = positions @ np.array([(1, 0), (0, 1), (1, 0)]) / 3
    shape.vertices["uv"][:, 1] += positions[:, 2] * normals[:, 1] / 3
    return shape, Material(texture=textures.plaster())


def stonework(*pieces: Shape) -> Model:
    """Stone that grows darker and greener toward the damp ground."""
    shape = shapes.join(pieces)
    dry = np.clip(shape.vertices["position"][:, 1:2] / 1.2, 0, 1)
    damp = np.array([0.74, 0.78, 0.68])
    return shapes.model((shape.tinted(damp + (1 - damp) * dry), stone()))


def weathered(rng: np.random.Generator, shape: Shape) -> Shape:
    """The shape with a shade and a patch of the texture of its own."""
    shape = shape.tinted(rng.uniform(0.78, 1.0) * np.array([1, 1, rng.uniform(0.88, 1.02)]))
    shape.vertices["uv"] += rng.random(2)
    return shape


def _column(rng: np.random.Generator, standing: float) -> Shape:
    """A fluted column, broken off at a share `standing` of its height."""
    sides, top = 3 * _FLUTES, (_COLUMN_HEIGHT - 0.34) * standing
    heights = np.linspace(0.3, top, 4)
    radii = 0.27 - 0.05 * (heights / _COLUMN_HEIGHT) ** 1.6
    flutes = np.where(np.arange(sides + 1) % 3, 0.92, 1.0)
    shaft = shapes.lathe(np.stack([radii, heights], axis=1), sides, flutes)
    foot = shapes.lathe([(0.33, 0.14), (0.37, 0.2), (0.33, 0.26), (0.25, 0.32)], 16)
    pieces = [shapes.block(0.78, 0.14, 0.78, 0.02), foot, shaft]
    if standing == 1:
        neck = [(0.2, top - 0.03), (0.25, top + 0.02), (0.26, top + 0.08), (0.36, top + 0.2)]
        pieces += [shapes.lathe(neck, 16), shapes.block(0.76, 0.14, 0.76).at(0, top + 0.2, 0)]
    else:
        rim = shaft.vertices["position"][-sides - 1 :]
        rim[:, 1] += rim[:, [0, 2]] @ rng.normal(0, 0.5, 2) + np.resize(
            rng.normal(0, 0.025, sides), sides + 1
        )
        scar = np.stack([rim, np.broadcast_to((0, top + 0.04, 0), rim.shape)]).astype(np.float64)
        pieces.append(shapes.sheet(scar, scar[..., [0, 2]] / 2, closed=True))
    return weathered(rng, shapes.join(pieces))


def _wedge(inner: float, outer: float, start: float, end: float, height: float) -> Shape:
    """A block of a ring, between two bearings in radians, with a joint left round it."""
    gap = 0.012
    corners = [
        (inner + gap, start, 1),
        (outer - gap, start, 1),
        (outer - gap, end, -1),
        (inner + gap, end, -1),
    ]
    outline = [
        (radius * np.sin(angle + side * gap / radius), radius * np.cos(angle + side * gap / radius))
        for radius, angle, side in corners
    ]
    return shapes.prism(outline, height, bevel=0.02)


def _course(rng: np.random.Generator, inner: float, outer: float, height: float) -> list[Shape]:
    """A full ring of flagstones."""
    bearings = np.linspace(0, 2 * np.pi, round(5.5 * outer) + 4) + rng.random()
    return [
        weathered(rng, _wedge(inner, outer, start, end, height + rng.uniform(-0.006, 0.006)))
        for start, end in pairwise(bearings)
    ]


def column(rng: np.random.Generator) -> Model:
    return stonework(_column(rng, 1))


def broken_column(rng: np.random.Generator) -> Model:
    return stonework(_column(rng, rng.uniform(0.25, 0.6)))


def rotunda(rng: np.random.Generator) -> Model:
    """A round temple on three steps, 9 m across. The side toward +z has fallen."""
    floor, radius, count = 0.48, 3.05, 12
    pieces = [shapes.turned([(3.5, 0), (3.5, floor - 0.03), (0, floor - 0.03)], 24).tinted(0.35)]
    for inner, outer, height in (
        (3.95, 4.5, 0.16),
        (3.5, 4.05, 0.32),
        (2.5, 3.6, floor),
        (1.5, 2.5, floor),
        (0.4, 1.5, floor),
    ):
        pieces += _course(rng, inner, outer, height)
    standing = (0.22, 0.5, 1, 1, 1, 1, 1, 1, 1, 1, 0.68, 0.36)
    pitch = 2 * np.pi / count
    for i, share in enumerate(standing):
        angle = (i + 0.5) * pitch
        x, z = radius * np.sin(angle), radius * np.cos(angle)
        pieces.append(_column(rng, share).at(x, floor, z, np.degrees(angle)))
        if share == 1 and standing[(i + 1) % count] == 1:
            beam = _wedge(radius - 0.27, radius + 0.33, angle, angle + pitch, 0.46)
            pieces.append(weathered(rng, beam).at(0, floor + _COLUMN_HEIGHT, 0))
            for half in (0, 0.5) if 3 <= i <= 7 else ():
                start = angle + half * pitch
                cornice = _wedge(radius - 0.34, radius + 0.5, start, start + pitch / 2, 0.2)
                pieces.append(weathered(rng, cornice).at(0, floor + _COLUMN_HEIGHT + 0.46, 0))
    return stonework(*pieces)


def paving(rng: np.random.Generator) -> Model:
    """A round court of flagstones, 9 m across, with some lost from its rim."""
    pieces = [shapes.turned([(0.5, 0), (0.5, 0.04), (0, 0.04)], 12)]
    for inner in (0.45, 1.25, 2.05, 2.85):
        pieces += _course(rng, inner, inner + 0.8, 0.04)
    pieces += [flag for flag in _course(rng, 3.65, 4.45, 0.04) if rng.random() < 0.65]
    return shapes.model((shapes.join(pieces), stone()))


def terrace(rng: np.random.Generator) -> Model:
    """A level square of pale flagstones, 24 m across, whose top is at 0.05 m."""
    colors, bumps = textures.flagstones()
    slab = shapes.block(24, 0.05, 24)
    slab.vertices["uv"] = slab.vertices["position"][:, ::2] / 6
    return shapes.model((slab, Material(texture=colors, normal_map=bumps, roughness=0.92)))


def arch(rng: np.random.Generator) -> Model:
    """A gate of dressed stone, 8 m wide and 9 m tall, whose opening runs along z."""
    half, depth, springing, opening, shoulder = 4.0, 1.5, 4.4, 1.8, 7.4
    pieces = [
        shapes.block(half - opening + 2 * out, height, depth + 2 * out, 0.025).at(x, y, 0)
        for x in ((half + opening) / 2, -(half + opening) / 2)
        for y, height, out in (
            (0, 0.5, 0.16),
            *((0.5 + 0.9 * course, 0.9, 0) for course in range(4)),
            (4.1, 0.3, 0.1),
        )
    ]
    # Each wedge runs from the opening out to the rectangle round it.
    corner = np.arctan2(shoulder - springing, half)
    rising = np.concatenate([np.linspace(0, corner, 3), np.linspace(corner, np.pi - corner, 8)[1:]])
    angles = np.concatenate([rising, np.pi - rising[1::-1]])
    ways = np.stack([np.cos(angles), -np.sin(angles)], axis=1)
    rim = ways / np.max(np.abs(ways) / (half, shoulder - springing), axis=1, keepdims=True)
    upright = transforms.rotation(transforms.X, 90)
    for a, b in pairwise(range(len(angles))):
        outline = np.array([opening * ways[a], rim[a], rim[b], opening * ways[b]])
        outline += 0.004 * (outline - outline.mean(axis=0))  # so that no ray slips through a joint
        pieces.append(
            shapes.prism(outline, depth, 0.025).moved(upright).at(0, springing, -depth / 2)
        )
    for y, height, out in ((shoulder, 0.25, 0.1), (shoulder + 0.25, 1.35, 0.02)):
        pieces.append(shapes.block(2 * (half + out), height, depth + 2 * out, 0.03).at(0, y, 0))
    return stonework(*(weathered(rng, piece) for piece in pieces))


def pedestal(rng: np.random.Generator) -> Model:
    """One metre tall."""
    baluster = [(0.3, 0.12), (0.2, 0.2), (0.25, 0.36), (0.19, 0.6), (0.14, 0.8), (0.26, 0.92)]
    top = shapes.turned([(0, 0.92), (0.34, 0.92), (0.34, 1), (0, 1)], 20)
    return stonework(shapes.block(0.7, 0.13, 0.7, 0.02), shapes.lathe(baluster, 20), top)


def rock(rng: np.random.Generator) -> Model:
    """A ball with flats knocked off it."""
    shape = shapes.ball(0.5, 14)
    points = shape.vertices["position"]
    for normal in transforms.unit(rng.normal(size=(14, 3))):
        points -= np.maximum(points @ normal - rng.uniform(0.28, 0.4), 0)[:, None] * normal
    return stonework(shape.moved(transforms.scaling((1.2, 0.75, 0.9))).at(0, 0.12, 0))
