"""A lamp that lies in the plane of a ceiling shines as one does that hangs just below it."""

import numpy as np
import pytest
from helpers import FLOOR, box, looking_down, make_shot, picture, scored, visibility

LAMPS = [
    {"kind": "rect", "size": (0.6, 0.6), "target": (0.3, 0, 0)},
    {"kind": "spot", "radius": 0.1, "target": (0.3, 0, 0), "cone_degrees": 110},
    {"kind": "point", "radius": 0},
]


def under_a_ceiling(lamp, height, drop, camera):
    walls = [box((x, 0, 0), (0.1, height, 4)) for x in (-2, 2)]
    walls += [box((0, 0, z), (4, height, 0.1)) for z in (-2, 2)]
    light = lamp | {"position": (0.3, height - drop, 0)}
    return make_shot([FLOOR, *walls, box((0, height, 0), (4.2, 0.2, 4.2))], light, camera)


@pytest.mark.parametrize("technique", ["auto", "raytraced"])
@pytest.mark.parametrize("height", [2.4, 2.7, 3])
@pytest.mark.parametrize("lamp", LAMPS)
def test_the_ceiling_hides_none_of_it(lamp, height, technique):
    shot = under_a_ceiling(lamp, height, 0, looking_down(2, 1.5))
    assert visibility(shot, technique, size=(32, 32), shadow__map_size=256).min() > 0.99


@pytest.mark.parametrize("rounding", [-5e-7, 0, 5e-7])
@pytest.mark.parametrize("lamp", [*LAMPS[:2], LAMPS[1] | {"cone_degrees": 30}])
def test_a_flat_one_keeps_its_bounce(lamp, rounding):
    """A bulb differs, as one that hangs lights the ceiling too."""
    camera = {"position": (-1.6, 1.5, 1.7), "target": (0.5, 1, -1), "fov_degrees": 70}
    own = {"image__view": "indirect", "shadow__map_size": 64, "size": (48, 27)}
    flush, hung = (
        np.mean(picture(under_a_ceiling(lamp, 2.7, drop, camera), "hard", **own))
        for drop in (rounding, 0.002)
    )
    assert flush == pytest.approx(hung, rel=0.02)


def test_the_ceiling_round_a_panel_is_not_scored():
    upward = {"position": (0, 1, 0), "target": (0, 2.7, 0.01)}
    assert not scored(under_a_ceiling(LAMPS[0], 2.7, 0, upward), size=(64, 64)).any()
