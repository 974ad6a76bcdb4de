"""Trees, bushes and grass: limbs grown by forking, and alpha-textured cards for the leaves."""

from dataclasses import dataclass, replace

import numpy as np

from shadows.builtin import shapes, textures
from shadows.builtin.shapes import Shape
from shadows.scene.model import Material, Model, Texture
from shadows.scene.transforms import Array, unit

_UP = np.array([0.0, 1.0, 0.0])
_GOLDEN_ANGLE = 2.39996


@dataclass(frozen=True)
class _Species:
    height: float  # of the trunk, in metres
    radius: float
    forks: tuple[int, ...]  # limbs on the trunk, on each of those, and so on
    first_fork: float  # how far up the trunk the limbs start
    spread: float  # radians between a limb and its parent
    shrink: float  # a limb's length over its parent's
    cards_per_twig: int
    card_size: float
    droop: float


_OAK = _Species(4.6, 0.33, (7, 4, 3), 0.5, 0.95, 0.6, 11, 0.72, 0.1)
_BIRCH = _Species(7.2, 0.14, (15, 4), 0.33, 0.75, 0.3, 11, 0.62, 0.7)
_FAR = _Species(5.4, 0.3, (6, 3), 0.35, 0.9, 0.52, 8, 2.1, 0.1)
_BUSH = _Species(0.5, 0.03, (7, 2), 0.1, 1.1, 0.85, 9, 0.48, 0.0)


def _grow(rng: np.random.Generator, species: _Species) -> tuple[Shape, Array]:
    """The wood, and the paths of the outermost twigs."""
    wood, twigs = [], []

    def limb(root: Array, heading: Array, length: float, radius: float, order: int) -> None:
        joints = (7, 5, 3, 2)[order]
        wander = rng.normal(0, 0.16 if order else 0.06, (joints - 1, 3)) + 0.08 * _UP
        strides = unit(heading + wander.cumsum(axis=0)) * length / (joints - 1)
        path = np.vstack([root, root + strides.cumsum(axis=0)])
        radii = radius * np.linspace(1, 0.22, joints)
        radii[0] *= 1 if order else 1.45  # the trunk flares into its roots
        wood.append(shapes.tube(path, radii, (10, 5, 3, 3)[order]))
        if order == len(species.forks):
            twigs.append(path[[0, -1]])
            return
        start = rng.uniform(0, 2 * np.pi)
        lowest = 0.4 if order else species.first_fork
        for i, along in enumerate(np.linspace(lowest, 1, species.forks[order])):
            joint = min(int(along * (joints - 1)), joints - 2)
            fork = path[joint] + strides[joint] * (along * (joints - 1) - joint)
            ahead = unit(strides[joint])
            side = unit(np.cross(ahead, (0.8, 0.1, 0.6)))
            turn = start + i * _GOLDEN_ANGLE
            outward = np.cos(turn) * side + np.sin(turn) * np.cross(ahead, side)
            angle = species.spread * (1.25 - along**3) * rng.uniform(0.85, 1.15)
            reach = length * species.shrink * rng.uniform(0.85, 1.15) * (1.2 - 0.4 * along)
            new_heading = np.cos(angle) * ahead + np.sin(angle) * outward
            limb(fork, new_heading, reach, 0.68 * radii[joint + 1], order + 1)

    limb(-0.1 * _UP, _UP, species.height, species.radius, 0)
    return shapes.join(wood), np.array(twigs)


def _foliage(rng: np.random.Generator, species: _Species, twigs: Array) -> Shape:
    starts, tips = twigs.repeat(species.cards_per_twig, axis=0).transpose(1, 0, 2)
    count = len(starts)
    roots = starts + (tips - starts) * rng.uniform(0.2, 1.0, (count, 1))
    headings = unit(
        0.7 * unit(tips - starts) + rng.normal(0, 0.65, (count, 3)) - species.droop * _UP
    )
    sizes = species.card_size * rng.uniform(0.75, 1.25, (count, 1))
    rights = unit(np.cross(headings, _UP + rng.normal(0, 0.7, (count, 3))))
    # Leaves deep in the crown see less of the sky.
    outward = np.linalg.norm((roots - roots.mean(axis=0)) / roots.std(axis=0), axis=1)
    shade = np.clip(0.45 + 0.28 * outward, 0, 1)[:, None] * rng.uniform(0.85, 1.1, (count, 1))
    tints = shade * (1 + rng.normal(0, 0.09, (count, 1)) * (1.5, 0.3, 0))
    return shapes.cards(roots, headings * sizes, rights * sizes / 2).tinted(tints.repeat(4, axis=0))


def leafy(texture: Texture) -> Material:
    return Material(texture=texture, cutoff=0.5, double_sided=True)


def _tree(rng: np.random.Generator, species: _Species, bark: Texture, leaves: Texture) -> Model:
    wood, twigs = _grow(rng, species)
    foliage = _foliage(rng, species, twigs)
    return shapes.model((wood, Material(texture=bark)), (foliage, leafy(leaves)))


def oak(rng: np.random.Generator) -> Model:
    return _tree(rng, _OAK, textures.bark(), textures.sprig((104, 140, 54), 0.2))


def birch(rng: np.random.Generator) -> Model:
    return _tree(rng, _BIRCH, textures.birch_bark(), textures.sprig((160, 172, 62), 0.16))


def far_tree(rng: np.random.Generator) -> Model:
    """A tree of few triangles, for woods in the distance."""
    species = replace(_FAR, height=rng.uniform(4.5, 6.5))
    return _tree(rng, species, textures.bark(), textures.sprig((88, 124, 58), 0.2))


def bush(rng: np.random.Generator) -> Model:
    return _tree(rng, _BUSH, textures.bark(), textures.sprig((88, 124, 58), 0.2))


def _clump(rng: np.random.Generator, texture: Texture, height: float) -> Model:
    count = 5
    angles = rng.uniform(0, np.pi) + np.arange(count) * np.pi / count
    rights = np.stack([np.cos(angles), 0 * angles, np.sin(angles)], axis=1) * 0.7 * height
    roots = rng.normal(0, 0.16, (count, 3)) * (1, 0, 1)
    ups = (_UP + rng.normal(0, 0.16, (count, 3))) * height
    return shapes.model((shapes.cards(roots, ups, rights), leafy(texture)))


def grass(rng: np.random.Generator) -> Model:
    return _clump(rng, textures.tuft(), 0.3)


def flowers(rng: np.random.Generator) -> Model:
    blossoms = ((250, 246, 232), (176, 150, 232), (244, 204, 72))
    return _clump(rng, textures.tuft(blossoms[rng.integers(len(blossoms))]), 0.42)
