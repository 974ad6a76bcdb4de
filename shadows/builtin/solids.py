"""Plain solids for lessons and tests. All but the floor are 1 m across and stand on the origin."""

import numpy as np

from shadows.builtin import shapes
from shadows.scene.model import Material, Model

_PLASTER = Material(color=(0.7, 0.7, 0.7, 1.0), roughness=0.6)


def floor(rng: np.random.Generator) -> Model:
    """A square of 20 × 20 m."""
    corners = 10.0 * np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)])
    return shapes.model((shapes.polygon(corners), _PLASTER))


def cube(rng: np.random.Generator) -> Model:
    return shapes.model((shapes.block(1, 1, 1), _PLASTER))


def sphere(rng: np.random.Generator) -> Model:
    return shapes.model((shapes.ball(0.5, 64).at(0, 0.5, 0), _PLASTER))


def cylinder(rng: np.random.Generator) -> Model:
    return shapes.model((shapes.turned([(0, 0), (0.5, 0), (0.5, 1), (0, 1)], 32), _PLASTER))
