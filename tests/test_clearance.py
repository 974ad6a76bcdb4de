"""What stands close to a bulb."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import FLOOR, box, make_shot

from shadows.scene.clearance import Obstacles


def surroundings(*objects, place=(0, 2, 0)):
    light = {"kind": "point", "position": place, "radius": 0.1}
    return make_shot([FLOOR, *objects], light).surroundings(0)


def test_a_long_post_is_as_near_as_its_face_and_its_rim_as_its_edge():
    around = surroundings(box((0.25, 0, 0), (0.1, 6, 0.1)))
    assert around.clearance == pytest.approx(0.2)
    assert around.rim_distance == pytest.approx(math.hypot(0.2, 0.05))


@pytest.mark.parametrize("turn", [0, 17, 45])
def test_a_ceiling_has_no_rim_though_its_diagonal_passes_the_bulb(turn):
    ceiling = box((0, 2.15, 0), (9, 0.1, 9)) | {"rotation_degrees": (0, turn, 0)}
    around = surroundings(ceiling)
    assert (around.clearance, around.rim_distance) == (pytest.approx(0.15), math.inf)


def test_what_casts_no_shadow_is_not_in_the_way():
    around = surroundings(box((0.25, 0, 0), (0.1, 6, 0.1)) | {"casts_shadow": False})
    assert around.clearance == around.rim_distance == math.inf


def test_a_ceiling_is_found_among_half_a_million_small_triangles():
    corners = np.random.default_rng(0).random((500_000, 3, 3)) * 0.01
    corners[250_001] = (-9, 3, -9), (9, 3, -9), (0, 3, 9)
    triangles = np.arange(3 * len(corners)).reshape(-1, 3)
    mesh = SimpleNamespace(vertices={"position": corners.reshape(-1, 3)}, triangles=triangles)
    assert Obstacles([(mesh, np.eye(4)[None])]).to_surface((0, 2.9, 0), 1) == pytest.approx(0.1)
