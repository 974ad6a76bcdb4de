"""An orbit in the viewer, among walls."""

import numpy as np
import pytest
from helpers import FLOOR, box, make_shot

from shadows.formats.scenes import load_scene
from shadows.scene.still import still_batches
from shadows.scene.tracer import Tracer
from shadows.viewer.boom import Boom

CAMERA = {"position": (0, 2, 6), "target": (0, 1, 0)}


def orbit(scene, step, camera=None, boom=None):
    """The cameras of one whole turn."""
    boom, cameras = boom or Boom(scene), [camera or scene.camera]
    boom.tracer.result()
    for _ in range(360 // abs(step)):
        cameras.append(boom.orbited(cameras[-1], step, 0))
    return cameras


def scene_of(*objects):
    return make_shot([FLOOR, *objects], camera=CAMERA).scene


@pytest.mark.parametrize("step", [1, -3, 20])
@pytest.mark.parametrize("place", [0, 5000])
def test_it_glides_along_a_corridor_and_lets_out_again(step, place):
    walls = [box((place + x, 0, 0), (0.2, 4, 30)) for x in (-2.1, 3.1)]
    camera = {"position": (place, 2, 6), "target": (place, 1, 0)}
    cameras = orbit(make_shot(walls, camera=camera).scene, step)
    across = np.array([each.position[0] - place for each in cameras])
    assert -2 < across.min() < -1.6 and 2.4 < across.max() < 3
    lengths = np.array([each.distance for each in cameras])
    assert np.abs(np.diff(np.log(lengths))).max() < 0.05 * abs(step)
    assert lengths[-1] > 0.75 * lengths[0]
    assert {each.target for each in cameras} == {(place, 1, 0)}


@pytest.mark.parametrize(
    "thing",
    [
        box((0, 0, 0), 3),  # the target is inside it
        box((0, 0, -3), (6, 5, 0.2)),  # the camera goes behind it
        box((0, 0, -0.2), (30, 5, 0.2)),  # there is no way round it
    ],
)
def test_it_stays_out_where_drawing_in_would_gain_nothing(thing):
    scene = scene_of(thing)
    lengths = [each.distance for each in orbit(scene, 2)]
    assert lengths == pytest.approx([scene.camera.distance] * len(lengths))


def test_it_does_not_slip_out_of_a_window():
    sides = [box((3.1, 0, z), (0.2, 4, 10)) for z in (-5.5, 5.5)]
    assert max(each.position[0] for each in orbit(scene_of(*sides), 1)) < 3


def test_a_zoom_sets_its_length():
    scene = scene_of(box((3.1, 0, 0), (0.2, 4, 30)))
    boom = Boom(scene)
    boom.tracer.result()
    drawn_in = boom.orbited(scene.camera, 90, 0)
    assert drawn_in.distance < 3.1
    assert boom.orbited(drawn_in, 180, 0).distance == pytest.approx(scene.camera.distance)
    assert orbit(scene, 5, drawn_in.zoomed(0.5), boom)[-1].distance == pytest.approx(
        drawn_in.distance / 2
    )


@pytest.mark.parametrize("name", ["showcase", "chapel", "layers"])
def test_a_whole_turn_in_a_built_in_scene_passes_through_no_wall(name):
    scene = load_scene(name)
    walls = Tracer(still_batches(scene.batches), 0.0, np.zeros(3), 0.5).walls
    for step in (1, -5):
        path = np.array([each.position for each in orbit(scene, step)], "f4")
        assert walls.in_sight(path[:-1], path[1:]).all()
