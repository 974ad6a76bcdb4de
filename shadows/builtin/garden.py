"""The ground, and what stands in the garden."""

import numpy as np

from shadows.builtin import shapes, textures
from shadows.scene import transforms
from shadows.scene.model import Material, Model


def meadow(rng: np.random.Generator) -> Model:
    """Turf 500 m across: level out to 70 m, with hills beyond."""
    side = 48
    spacing = np.sinh(np.linspace(-4.2, 4.2, side)) * 250 / np.sinh(4.2)  # finest in the middle
    ground = shapes.grid(spacing, -spacing)
    rise = np.clip((np.linalg.norm(ground, axis=-1) - 70) / 110, 0, 1) ** 2
    hills = rise * (13 + 5 * textures.noise(int(rng.integers(1000)), side, 2.0))
    turf = shapes.sheet(np.insert(ground, 1, hills, axis=-1), ground / 5)
    patches = textures.noise(int(rng.integers(1000)), side, 1.0).reshape(-1, 1)
    tints = 0.9 + patches * (0.13, 0.08, 0.05)
    return shapes.model((turf.tinted(tints), Material(texture=textures.turf())))


def lawn(rng: np.random.Generator) -> Model:
    """Level turf 120 m across, with drifts of dry grass and of clover."""
    side = 72
    spacing = np.sinh(np.linspace(-2.6, 2.6, side)) * 60 / np.sinh(2.6)
    ground = shapes.grid(spacing, -spacing)
    turf = shapes.sheet(np.insert(ground, 1, 0, axis=-1), ground / 4)
    dry, lush = (textures.noise(int(rng.integers(1000)), side, 1.0, 4).reshape(-1, 1) for _ in "ab")
    tints = np.array([0.62, 0.72, 0.6]) + dry.clip(0, 1.6) * (0.42, 0.2, 0.2)
    tints *= 1 - lush.clip(0, 1.4) * (0.36, 0.22, 0.16)
    return shapes.model((turf.tinted(tints), Material(texture=textures.turf())))


def salt_flat(rng: np.random.Generator) -> Model:
    """A square of cracked salt, 800 m across."""
    corners = 400.0 * np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)])
    flat = shapes.polygon(corners)
    flat.vertices["uv"] /= 4
    colors, bumps = textures.salt()
    return shapes.model((flat, Material(texture=colors, normal_map=bumps, roughness=0.85)))


def bench(rng: np.random.Generator) -> Model:
    """Of slats, 1.8 m along x. It faces +z."""
    pieces = [shapes.block(1.8, 0.03, 0.08).at(0, 0.43, z) for z in np.linspace(-0.18, 0.2, 5)]
    pieces += [shapes.block(1.8, 0.08, 0.03).at(0, y, -0.24) for y in (0.56, 0.69, 0.82)]
    for x in (-0.8, 0.8):
        pieces += [
            shapes.block(0.06, top, 0.06).at(x, 0, z) for top, z in ((0.9, -0.28), (0.62, 0.2))
        ]
        pieces += [shapes.block(0.07, 0.04, 0.56).at(x, y, -0.03) for y in (0.39, 0.62)]
    return shapes.model((shapes.join(pieces), Material(texture=textures.wood())))


def fence(rng: np.random.Generator) -> Model:
    """A 2 m panel of pickets that runs along +x from its post."""
    pieces = [shapes.block(0.12, 1.35, 0.12, 0.03)]
    pieces += [shapes.block(2, 0.08, 0.04).at(1, height, -0.03) for height in (0.3, 0.85)]
    upright = transforms.rotation(transforms.X, 90)
    for x in np.linspace(0, 2, 11)[1:-1]:
        top = rng.uniform(1.08, 1.2)
        outline = [(-0.045, 0), (0.045, 0), (0.045, 0.08 - top), (0, -top), (-0.045, 0.08 - top)]
        lean = transforms.rotation(transforms.Z, rng.normal(0, 1.2))
        picket = shapes.prism(outline, 0.022).moved(lean @ upright).at(x, 0.03, -0.01)
        picket.vertices["uv"] += rng.random(2)
        pieces.append(picket.tinted(rng.uniform(0.75, 1.0)))
    return shapes.model((shapes.join(pieces), Material(texture=textures.wood())))


def armillary(rng: np.random.Generator) -> Model:
    """A sphere of bronze rings, 1.2 m across."""
    angles = np.linspace(0, 2 * np.pi, 33)
    circle = np.stack([np.cos(angles), 0 * angles, np.sin(angles)], axis=1)
    globe = [shapes.ball(0.11, 16), shapes.tube(np.array([(0, -0.72, 0), (0, 0.85, 0)]), 0.014, 6)]
    for radius, tilt in (
        (0.58, (90, 0, 0)),
        (0.55, (90, 90, 0)),
        (0.52, (0, 0, 0)),
        (0.48, (24, 0, 0)),
    ):
        globe.append(shapes.tube(circle * radius, 0.022, 6).moved(transforms.euler(tilt)))
    tilted = shapes.join(globe).moved(transforms.rotation(transforms.Z, 28)).at(0, 0.7, 0)
    stand = shapes.lathe([(0.16, 0), (0.05, 0.05), (0.03, 0.13)], 12)
    return shapes.model(
        (
            shapes.join([tilted, stand]),
            Material(color=(0.9, 0.58, 0.22, 1.0), metallic=1, roughness=0.4),
        )
    )
