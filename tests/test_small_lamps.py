"""Among several lights, each pays for its own part of the picture, and for maps that suit it."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import FLOOR, UNMETERED, box, make_shot, picture, runs_of, settings_for
from test_glass import RED, clear, pane

from shadows.pipeline import light_frame, offline
from shadows.pipeline.crops import Crop
from shadows.pipeline.plan import Plan
from shadows.scene.camera import Camera
from shadows.scene.light import Point, Spot
from shadows.scene.model import linear

SUN = {"intensity": 0.05}
CAMERA = {"position": (0, 4, 12), "target": (0, 0, 0), "fov_degrees": 50}
BULB = {"kind": "point", "position": (-4, 1.2, 0.5), "range": 2.5, "intensity": 3}
SPOT = {"kind": "spot", "position": (5, 3, -1), "target": (4, 0, 0), "cone_degrees": 40}
PANEL = {"kind": "rect", "position": (0.5, 1.5, -5), "target": (0, 0, -4), "range": 2.5}
THINGS = [FLOOR, *(box((x, 0, z), (0.3, 0.8, 0.3)) for x, z in ((-3.4, 0), (4, 0), (0, -4)))]
FOGGY = {"fog__density": 0.05, "shadow__map_size": 512} | UNMETERED


@pytest.mark.quick
def test_a_lamps_part_of_the_picture_holds_every_point_that_it_lights():
    random, camera = np.random.default_rng(0), Camera(position=(0, 0, 0), target=(0, 0, -1))
    half, cropped = camera.half_extent(2.0), 0
    for _ in range(300):
        position, way = random.normal(0, 4, 3), random.normal(size=3)
        own = {"position": tuple(position), "range": random.uniform(0.2, 6)}
        cone = random.uniform(5, 170)
        spot = Spot(**own, target=tuple(position + way), cone_degrees=cone)
        offsets = random.uniform(-1, 1, (4000, 3))
        offsets = offsets[np.linalg.norm(offsets, axis=1) < 1]
        cosines = offsets @ spot.forward / np.linalg.norm(offsets, axis=1)
        for lamp, lit in (
            (Point(**own), offsets),
            (spot, offsets[cosines > np.cos(np.radians(cone / 2))]),
        ):
            points = position + lamp.range * lit
            seen = 0.5 + 0.5 * points[:, :2] / -points[:, 2:] / half
            seen = seen[(points[:, 2] < 0) & np.all((seen > 0) & (seen < 1), axis=1)]
            part = camera.part_showing(lamp.bounds(None), 2.0)
            low, high = np.transpose(part or ((1, 0), (1, 0)))
            assert np.all((low <= seen) & (seen <= high))
            cropped += bool(len(seen) and np.prod(high - low) < 0.5)
    assert cropped > 10


@pytest.mark.quick
def test_a_ball_ahead_spans_its_tangents():
    camera = Camera(position=(0, 0, 5), target=(0, 0, 0), fov_degrees=90)
    columns, rows = camera.part_showing([((0, 0, 0), 3.0)], 2.0)  # a tangent of 3/4
    assert (*columns, *rows) == pytest.approx((5 / 16, 11 / 16, 1 / 8, 7 / 8))


@pytest.mark.parametrize(
    ("glazed", "changes"),
    [
        (False, {}),
        (True, {"image__backend": "compute"}),
        (False, {"technique": "jfa-eye"}),
        (True, {"flood__skip_tiles": False}),
    ],
    ids=str,
)
def test_cropping_to_each_lamp_changes_no_pixel_of_a_film(monkeypatch, tmp_path, glazed, changes):
    panes = [pane(tmp_path, clear(RED), 0.9, x) for x in (-2.5, 6)] if glazed else []
    shot = make_shot([*THINGS, *panes], [SUN, BULB, SPOT, PANEL], CAMERA)
    shots = [replace(shot, camera=shot.camera.moved(0.4 * n, 0.2 * n, 0)) for n in range(3)]
    takes = [(each, settings_for(shot, **FOGGY | changes)) for each in shots]
    for light in 1, 2, 3:
        assert np.prod(np.diff(shot.lit_part(light, 16 / 9))) < 0.15
    cropped = list(offline.pictures(takes, False, moving=True))
    monkeypatch.setattr(light_frame, "lit_crop", lambda *_: Crop(0, 0, 320, 180))
    assert np.array_equal(cropped, list(offline.pictures(takes, False, moving=True)))


def test_a_spot_that_shines_past_the_ground_keeps_its_shaft_below_it():
    over_the_edge = SPOT | {"position": (2, 3, 0), "target": (2, 0, 0)}
    shot = make_shot([box((0, -0.1, 0), (4, 0.1, 4))], [SUN, over_the_edge], CAMERA)
    assert shot.scene.ground and shot.lit_part(1, 16 / 9)[1][0] == pytest.approx(0)


def sides_of_maps(renderer, light):
    return [view.space.size for view in renderer._views[light]]


def test_a_lamps_maps_shrink_with_its_distance_and_need_no_new_program(gpu):
    shot = make_shot(THINGS, [SUN, SPOT], CAMERA)
    own = {"shadow__map_size": 1024, "sweep__edge_on": 0} | UNMETERED
    with offline.studio(shot, settings_for(shot, **own)) as (renderer, gpu_scene):
        sides, programs = [], []
        for distance in 1.5, 8, 40:
            camera = Camera(position=(4, distance, distance), target=(4, 0, 0))
            renderer.draw(gpu_scene, replace(shot, camera=camera))
            sides.append(sides_of_maps(renderer, 1))
            programs.append(len(renderer.gpu._programs))
            assert set(sides_of_maps(renderer, 0)) == {1024}
    assert set(sides[0]) == {1024} and sides[1:] == [[512], [256]]
    assert len(set(programs)) == 1


def test_a_lamp_that_lights_only_a_pane_close_by_keeps_its_maps_whole(tmp_path):
    camera = {"position": (0, 21.5, 0.5), "target": (0, 20, 0)}
    lamp = BULB | {"position": (0.5, 21, 0)}
    shot = make_shot([FLOOR, pane(tmp_path, clear(RED), 20, 0)], [SUN, lamp], camera)
    with offline.studio(shot, settings_for(shot, **FOGGY)) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, shot)
        assert set(sides_of_maps(renderer, 1)) == {512}


def test_a_lamps_maps_keep_their_size_while_the_camera_goes_to_and_fro():
    shot = make_shot(THINGS, [SUN, SPOT], CAMERA)
    settings = settings_for(shot, shadow__map_size=1024, **UNMETERED)
    with offline.studio(shot, settings, moving=True) as (renderer, gpu_scene):

        def side_at(distance):
            camera = Camera(position=(4, distance, distance), target=(4, 0, 0))
            if not renderer.advance(gpu_scene, replace(shot, camera=camera)):
                renderer.draw(gpu_scene, replace(shot, camera=camera))
            return sides_of_maps(renderer, 1)[0]

        change = next(far for far in 8 * 1.04 ** np.arange(40) if side_at(far) == 256)
        assert change > 8
        assert {side_at(change * by) for by in (0.94, 1.06) * 2} == {256}


@pytest.mark.parametrize("technique", ["jfa-sweep", "pcss", "pcf"])
def test_smaller_maps_give_the_same_picture(monkeypatch, technique):
    """The change is set against all that the lamps' shadows do to the picture."""
    benches = [{"model": "builtin:bench", "position": (x, 0, 0)} for x in (-3.4, 4)]
    own = FOGGY | {"shadow__map_size": 1024, "image__samples": 4, "fog__density": 0}

    def drawn(shadows):
        lamps = [lamp | {"shadows": shadows} for lamp in (BULB, SPOT)]
        return picture(make_shot([FLOOR, *benches], [SUN, *lamps], CAMERA), technique, **own) / 1.0

    smaller, unshadowed = drawn(True), drawn(False)
    monkeypatch.setattr(Plan, "smaller", {})
    whole = drawn(True)
    assert 0 < np.abs(smaller - whole).sum() < 0.05 * np.abs(unshadowed - whole).sum()


@pytest.mark.parametrize("lamp", [BULB | {"position": (0, 9, 0)}, SPOT | {"position": (0, 9, 0)}])
def test_a_lamp_that_lights_only_fog_glows_as_it_does_alone(lamp):
    """The camera sees only the sky."""
    camera = {"position": (0, 8, 6), "target": (0, 8.5, 0), "fov_degrees": 20}
    dark = FOGGY | {"fog__color": (0, 0, 0), "image__tone_map": False, "size": (64, 36)}
    alone, second = (
        linear(picture(make_shot([FLOOR], lights, camera), **dark) / 255)
        for lights in ([lamp], [SUN | {"intensity": 0}, lamp])
    )
    assert alone.mean() > 0.005
    assert second == pytest.approx(alone, abs=0.01)


def test_a_lamp_behind_a_wall_draws_no_maps():
    wall, behind = box((0, 0, 3), (40, 12, 0.2)), BULB | {"position": (0, 1, -2)}
    shot = make_shot([FLOOR, wall], [SUN, behind], CAMERA)
    with offline.studio(shot, settings_for(shot, **FOGGY)) as parts:
        assert shot.lit_part(1, 16 / 9) and "fog maps" not in runs_of(*parts, shot)
