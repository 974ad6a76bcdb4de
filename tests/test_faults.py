"""Faults that users of shadow maps report: the default technique against ray tracing."""

from functools import cache

import numpy as np
import pytest
import trimesh
from gltf_writer import leaf_card
from helpers import (
    FLOOR,
    ROOT,
    box,
    disc_fraction,
    draw,
    looking_down,
    make_shot,
    picture,
    settings_for,
    traced_truth,
    visibility,
)
from scipy.ndimage import uniform_filter

from shadows.formats.scenes import load_scene
from shadows.scene.light.point import Point

FAULTS = ROOT / "tests/faults"
SIZE = (480, 270)


@cache
def fault(name):
    shot = load_scene(FAULTS / f"{name}.toml").shot()
    return visibility(shot, size=SIZE), traced_truth(shot, size=SIZE)


@pytest.mark.parametrize("name", [path.stem for path in sorted(FAULTS.iterdir())])
def test_it_matches_the_truth(name):
    seen, truth = fault(name)
    assert truth.penumbra_error(seen) < 0.025
    assert truth.worst_patch(seen) < 0.1


@pytest.mark.parametrize(
    ("name", "aim"),
    [("huge-spot", None), ("huge-bulb", None), *(("huge-bulb", aim) for aim in range(0, 48, 9))],
)
def test_a_huge_penumbra_does_not_end_in_an_edge(monkeypatch, name, aim):
    """Nor at an edge of a bulb's cube, wherever that is aimed."""
    seen, truth = fault(name)
    if aim is not None:
        monkeypatch.setattr(Point, "faces_for", lambda *_: range(6 * aim, 6 * aim + 6))
        seen = visibility(load_scene(FAULTS / f"{name}.toml").shot(), size=SIZE)
    errors, open_floor = (
        uniform_filter(truth.errors(seen), 3),
        uniform_filter(truth.scored, 9, "f4"),
    )
    steps = np.abs(np.diff(errors, axis=1))[open_floor[:, 1:] > 0.99]
    assert steps.max() < 0.015


@pytest.mark.parametrize("technique", ["jfa-sweep", "pcss", "smrt", "hard"])
@pytest.mark.parametrize(
    "light",
    [{"direction": (1, 0, 0)}, {"kind": "point", "position": (-4, 0, 0)}],
    ids=["sunset", "bulb"],
)
def test_under_a_light_in_the_floors_plane_a_shadow_points_away(light, technique):
    objects = [FLOOR, {"model": "builtin:sphere", "scale": 2}]
    shot = make_shot(objects, light, looking_down(20, 3))
    axis = visibility(shot, technique, size=(121, 121))[60]
    assert axis[:35] == pytest.approx(0.5, abs=0.06)
    assert axis[85:].max() < 0.3


def test_a_grazed_face_is_dark_where_its_sliver_of_light_is_blocked():
    """The top of the box is turned just away from the sun, whose upper rim a wall hides."""
    sun = {"direction": (1, 0.02, 0), "angular_diameter_degrees": 10}
    objects = [box((0, 0, 0), (2, 1, 2)), box((-2, 0, 0), (0.1, 3, 4))]
    open_, walled = (
        visibility(make_shot(casters, sun, looking_down(3, 0.5)), size=(32, 32))
        for casters in (objects[:1], objects)
    )
    assert open_.mean() == pytest.approx(disc_fraction(-0.02 / np.tan(np.radians(5))), abs=0.07)
    assert walled.max() < 0.02


def test_a_thin_poles_shadow_does_not_break_up():
    seen, truth = fault("pole")
    # The shadow runs along the rows, so each column holds one cross-section of it.
    kept, due = ((1 - each)[:, 180:330].sum(axis=0) for each in (seen, truth.visibility))
    assert due.min() > 0.5
    assert np.abs(kept / due - 1).max() < 0.25


@pytest.mark.parametrize("name", ["sphere", "horizon"])
def test_no_surface_speckles_itself(name):
    seen, truth = fault(name)
    in_full_light = uniform_filter(truth.visibility, 7) > 0.9999
    assert in_full_light.mean() > 0.5
    assert seen[in_full_light].min() > 0.97


def test_a_shadow_stays_attached_however_soft():
    seen, truth = fault("box")
    umbra = truth.scored & (uniform_filter(truth.visibility, 3) < 1e-6)
    assert umbra.sum() > 1000
    assert seen[umbra].max() < 0.05


@pytest.mark.parametrize("degrees", [0, 4, 16, 30])
def test_no_light_gets_under_the_foot_of_a_wall(degrees):
    sun = {"direction": (1, -1, 0), "angular_diameter_degrees": degrees}
    objects = [FLOOR, box((-0.1, 0, 0), (0.2, 1, 4))]
    shot = make_shot(objects, sun, looking_down(0.5, 0.1, x=0.101))
    assert visibility(shot, size=(64, 64)).max() < 0.01


@pytest.mark.parametrize("name", ["map-edge", "outside-view"])
def test_a_caster_keeps_all_of_its_shadow(name):
    seen, truth = fault(name)
    kept, due = ((1 - each)[truth.scored].sum() for each in (seen, truth.visibility))
    assert kept == pytest.approx(due, rel=0.03)


def test_identical_posts_are_equally_soft():
    seen, _ = fault("posts")
    tips = seen[180:200]  # these rows cross the shadows and none of the posts
    edges = np.flatnonzero(np.diff(tips.mean(axis=0) < 0.98)).reshape(-1, 2)
    softness = [(tips * (1 - tips))[:, left - 3 : right + 4].sum() for left, right in edges]
    assert len(softness) == 7
    assert np.ptp(softness) < 0.08 * np.mean(softness)


def test_far_from_the_origin_nothing_changes():
    far = load_scene(FAULTS / "far-away.toml")
    camera = {"position": (3, 3, 6), "target": (0, 0.6, 0)}
    near = make_shot([FLOOR, box((0, 2, 0), (2, 0.1, 2))], far.file.light, camera)
    seen, truth = fault("far-away")
    assert np.abs(seen - visibility(near, size=SIZE))[truth.scored].max() < 0.05


def test_a_graded_leafs_soft_shadow_follows_its_cutoff(tmp_path):
    y, x = np.indices((128, 128)) - 63.5
    leaf_card(tmp_path / "leaf.glb", 255 * np.clip(1 - np.hypot(x, y) / 64, 0, 1), alphaCutoff=0.3)
    objects = [FLOOR, {"model": "leaf.glb", "position": (0, 3, 0)}]
    sun = {"direction": (0, -1, 0), "angular_diameter_degrees": 6}
    shot = make_shot(objects, sun, looking_down(2, 1), tmp_path)
    seen = visibility(shot, size=(128, 128))
    assert traced_truth(shot, size=(128, 128)).penumbra_error(seen) < 0.02
    assert 4 * (1 - seen).mean() == pytest.approx(np.pi * 0.7**2, rel=0.03)


@pytest.mark.parametrize("fit", ["receivers", "scene"])
def test_shadows_fade_out_at_their_distance(fit):
    objects = [FLOOR | {"scale": 100}, box((0, 3, 0), (500, 0.1, 500))]
    sun = {"direction": (0, -1, 0), "angular_diameter_degrees": 1}
    shot = make_shot(objects, sun, looking_down(2, 2))
    seen = visibility(shot, size=(600, 100), shadow__distance=10, shadow__fit=fit)[50]
    distance = np.hypot((np.arange(600) - 299.5) * 0.04, 2)
    assert seen[distance < 8.4].max() == 0
    assert seen[distance > 10].min() == 1
    assert np.abs(np.diff(seen)).max() < 0.05


def test_no_flicker_under_a_slowly_turning_light():
    shot = load_scene(ROOT / "tests/accuracy/tree.toml").shot()
    shots = [shot.with_lights_turned(0.05 * n) for n in range(8)]
    settings = settings_for(shot, size=SIZE, image__view="visibility")
    frames = np.array(draw(shots, settings, exact=True))
    stored = np.load(ROOT / "tests/accuracy/tree.truth.npz")
    penumbra = stored["scored"] & (stored["visibility"] > 0) & (stored["visibility"] < 1)
    # Steady motion changes each pixel steadily; flicker is what is left.
    flicker = frames[1:-1] - (frames[:-2] + frames[2:]) / 2
    assert np.abs(flicker[:, penumbra]).mean() < 0.01


@pytest.mark.parametrize("technique", ["jfa-sweep", "pcss", "hard"])
def test_no_light_leaks_along_the_foot_of_a_wall_with_no_thickness(technique):
    wall = FLOOR | {"rotation_degrees": (0, 0, -90), "scale": 0.1}
    camera = {"position": (0.4, 0.3, 0), "target": (0, 0, 0), "fov_degrees": 30}
    sun = {"direction": (1, -1, 0.2), "angular_diameter_degrees": 4}
    shot = make_shot([FLOOR, wall], sun, camera)
    seen = visibility(shot, technique, shadow__map_size=256, shadow__cascades=1)
    assert seen.max() < 0.02


@pytest.mark.parametrize("technique", ["jfa-sweep", "pcss", "hard"])
@pytest.mark.parametrize("direction", [(-0.4, -1, 0.3), (-1, -0.3, 0.1)])
def test_a_corner_in_full_light_has_no_dark_seam(technique, direction):
    wall = FLOOR | {"rotation_degrees": (0, 0, -90), "scale": 0.1}
    camera = {"position": (0.4, 0.3, 0), "target": (0, 0, 0), "fov_degrees": 30}
    shot = make_shot([FLOOR, wall], {"direction": direction, "angular_diameter_degrees": 1}, camera)
    assert visibility(shot, technique, shadow__map_size=256, shadow__cascades=1).min() > 0.98


@pytest.mark.parametrize(("texels", "least"), [(2, 0.25), (3, 0.25), (10, 0.98)])
def test_the_faces_beside_a_lit_groove_are_not_carried_over_it(texels, least, tmp_path):
    """A groove of two or three texels is too fine for the map, and still has some acne."""
    half = texels * 0.005
    profile = (-1, 0), (-half, 0), (0, -half), (half, 0), (1, 0)
    corners = [f"v {x} {y} {z}" for x, y in profile for z in (-1, 1)]
    faces = [f"f {n} {n + 1} {n + 3} {n + 2}" for n in range(1, 9, 2)]
    (tmp_path / "groove.obj").write_text("\n".join(corners + faces))
    sun = {"direction": (0.3, -1, 0.2), "angular_diameter_degrees": 1}
    shot = make_shot([{"model": "groove.obj"}], sun, looking_down(1, 0.1), tmp_path)
    seen = visibility(shot, size=(200, 200), shadow__map_size=256, shadow__fit="scene")
    assert seen.min() > least


def test_an_edge_on_triangle_throws_no_shadow_from_above_the_scene():
    arch = {"model": "builtin:arch", "position": (-5, 0, -2), "rotation_degrees": 90}
    sun = {"direction": (0.83, -0.6, 0), "angular_diameter_degrees": 12}
    camera = {"position": (0, 9, 16), "target": (3, 1, 0), "fov_degrees": 48}
    seen = visibility(make_shot([FLOOR | {"scale": 5}, arch], sun, camera), "jfa")
    assert seen[135:].min() == 1  # the floor before the arch


def test_a_coarse_sphere_has_a_smooth_terminator(tmp_path):
    trimesh.creation.icosphere(1).export(tmp_path / "ball.glb", include_normals=True)
    sun = {"direction": (0.8, -0.5, -0.2), "angular_diameter_degrees": 1}
    camera = {"position": (0, 0, 6), "target": (0, 0, 0), "fov_degrees": 12}  # it fills the picture
    shot = make_shot([{"model": "ball.glb"}], sun, camera, tmp_path)

    def greatest_step(smooth):
        seen = picture(shot, size=(200, 200), look__smooth_terminator=smooth).astype(int)
        return np.abs(np.diff(seen, axis=1)).max()

    assert greatest_step(True) < 8 < 20 < greatest_step(False)
