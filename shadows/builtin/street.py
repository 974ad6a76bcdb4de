"""What stands in the street at night."""

from itertools import pairwise

import numpy as np

from shadows.builtin import shapes, textures
from shadows.builtin.masonry import stone, weathered
from shadows.scene import transforms
from shadows.scene.animation import Clip, Track
from shadows.scene.light.local import Swing
from shadows.scene.model import Material, Model

_IRON = Material(color=(0.07, 0.06, 0.055, 1.0), roughness=0.45)
_LAMPLIT = Material(color=(0.0, 0.0, 0.0, 1.0), emission=(1.5, 0.95, 0.4))
_SWING = Swing(degrees=14, seconds=3, length=1)  # a light with this swing stays in the cage


def lantern(rng: np.random.Generator) -> Model:
    """A cage on a chain. It hangs from the origin, and its middle is 1 m below."""
    heights = np.linspace(-0.3, 0.3, 9)
    radii = 0.27 * np.sqrt(1 - (heights / 0.36) ** 2)
    rib = shapes.tube(np.stack([radii, heights, 0 * radii], axis=1), 0.014, 5)
    pieces = [rib.at(0, 0, 0, degrees) for degrees in range(0, 360, 36)]
    angles = np.linspace(0, 2 * np.pi, 25)
    for radius, height in ((radii[0], -0.3), (radii[2], -0.15), (radii[6], 0.15)):
        hoop = np.stack([np.cos(angles), 0 * angles, np.sin(angles)], axis=1) * radius
        pieces.append(shapes.tube(hoop, 0.011, 5).at(0, height, 0))
    pieces.append(shapes.turned([(0, 0.29), (0.21, 0.29), (0.06, 0.4), (0.012, 0.46)], 20))
    pieces.append(shapes.tube(np.array([(0, 0.45, 0), (0, _SWING.length, 0)]), 0.011, 5))
    times = np.linspace(0, _SWING.seconds, 97)
    halves = np.radians([_SWING.degrees_at(time) for time in times]) / 2
    turns = np.stack([0 * halves, 0 * halves, np.sin(halves), np.cos(halves)], axis=1)
    clip = Clip([Track("rotation", "LINEAR", np.array([0]), times, turns[:, None])])
    cage = shapes.model((shapes.join(pieces).at(0, -_SWING.length, 0), _IRON))
    return Model(cage.parts, clips={"swing": clip})


def lamp_post(rng: np.random.Generator) -> Model:
    """A crook whose hook is 4 m up, and 1.6 m along +x."""
    angles = np.linspace(np.pi, 0, 17)
    crook = np.stack([0.8 + 0.8 * np.cos(angles), 4 + 0.7 * np.sin(angles), 0 * angles], axis=1)
    foot = [(0.2, 0), (0.19, 0.1), (0.11, 0.2), (0.09, 0.9), (0.11, 0.95), (0.055, 1.05)]
    pieces = [
        shapes.lathe([*foot, (0.04, 4)], 14),
        shapes.tube(crook, np.linspace(4, 2, 17) / 100, 8),
    ]
    return shapes.model((shapes.join(pieces), _IRON))


def house(rng: np.random.Generator) -> Model:
    """A front of 12 m that faces +z. Its window, at x = −2.5, opens on a lit room."""
    half, depth, thickness, course, eaves = 6.0, 4.0, 0.25, 0.45, 10
    openings = [(-3.5, -1.5, 2, 7), (1.3, 2.9, 0, 6)]  # from x to x, and from course to course
    pieces = []
    for row in range(eaves):
        joints = np.arange(-half + 0.55 * (1 + row % 2), half - 0.3, 1.1)
        gaps = [(left, right) for left, right, first, last in openings if first <= row < last]
        ends = [-half, *np.ravel(gaps), half]
        for start, end in zip(ends[::2], ends[1::2], strict=True):
            inner = joints[(joints > start + 0.25) & (joints < end - 0.25)]
            for left, right in pairwise([start, *inner, end]):
                ashlar = shapes.block(right - left, thickness, course, 0.018)
                ashlar = ashlar.moved(transforms.rotation(transforms.X, 90))
                place = (left + right) / 2, (row + 0.5) * course, -thickness
                pieces.append(weathered(rng, ashlar).at(*place))
    height, back = eaves * course, -depth / 2 - thickness
    pieces += [shapes.block(0.3, height, depth).at(x, 0, back) for x in (0.15 - half, half - 0.15)]
    pieces.append(shapes.block(2 * half - 0.6, height, 0.3).at(0, 0, back - depth / 2 + 0.15))
    pieces.append(shapes.block(2 * half + 0.5, 0.3, depth + 0.9, 0.05).at(0, height, back + 0.2))
    pieces.append(shapes.block(2.3, 0.1, 0.45, 0.02).at(-2.5, 2 * course - 0.08, -0.08))
    pieces.append(shapes.block(2.2, 0.16, 0.9, 0.03).at(2.1, 0, 0.3))

    planks = [shapes.block(0.19, 2.7, 0.06).at(x, 0, -0.2) for x in np.arange(1.4, 2.9, 0.2)]
    planks.append(shapes.block(1.8, 2.8, 0.02).at(2.1, 0, -0.26))
    bars = [shapes.block(0.07, 2.25, 0.06).at(x, 0.9, -0.14) for x in np.linspace(-3.5, -1.5, 4)]
    bars += [shapes.block(2, 0.07, 0.05).at(-2.5, y, -0.14) for y in np.linspace(0.9, 3.1, 4)]
    joinery = shapes.join(weathered(rng, piece) for piece in (*planks, *bars)).tinted(0.4)
    walls = [shapes.block(0.05, height, 3).at(x, 0, -1.8) for x in (-5.6, 0.6)]
    room = shapes.join([*walls, shapes.block(6.2, height, 0.05).at(-2.5, 0, -3.3)])
    room = shapes.join([room, shapes.block(6.2, 0.1, 3).at(-2.5, 0, -1.8)])
    wood = Material(texture=textures.wood(), roughness=0.6)
    return shapes.model((shapes.join(pieces), stone()), (joinery, wood), (room, _LAMPLIT))
