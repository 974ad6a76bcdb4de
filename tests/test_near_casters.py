"""Casters that touch a large light, as a window's frame does; and other very wide cones."""

from functools import cache

import numpy as np
import pytest
from helpers import (
    FLOOR,
    box,
    disc_fraction,
    looking_down,
    make_shot,
    picture,
    scored,
    settings_for,
    traced_truth,
    visibility,
)

from shadows.lab.inspection import State, inspect, inspected_settings
from shadows.lab.moving_costs import moving_costs
from shadows.pipeline import offline

WINDOW = {"kind": "rect", "position": (0, 1.8, -2.5), "target": (0, 1.8, 0.5), "size": (1.6, 1.2)}
PANEL = {"kind": "rect", "position": (0, 2.6, 0), "target": (0, 0, 0), "size": (1.4, 1.0)}
DISC = {
    "kind": "spot",
    "position": (0, 2.6, 0),
    "target": (0, 0, 0),
    "radius": 0.6,
    "cone_degrees": 120,
}
# Where each bar lies in x, its width, and how far it reaches below the light.
BEAM, MULLIONS = [(0.3, 0.15, 0.15)], [(x, 0.08, 0.12) for x in (-2.2, -0.8, 0.6, 2)]
THINGS = [FLOOR, {"model": "builtin:bench"}, box((1.2, 0, 0.5), (0.06, 1.4, 0.06))]
CAMERA = {"position": (1, 2.6, 3.2), "target": (0.2, 0, 0.6), "fov_degrees": 35}
WALL = [box((x, 0, -2.35), (3, 3, 0.25)) for x in (-2.3, 2.3)]
WALL += [box((0, y, -2.35), (1.6, 1.2, 0.25)) for y in (0, 2.4)]
CASES = {
    "recess": (WALL, WINDOW),
    "bars": ([*WALL, *(box((x, 1.2, -2.3), (0.04, 1.2, 0.04)) for x in (-0.3, 0.3))], WINDOW),
    "column": ([box((0.4, 0, -0.4), (0.15, 3, 0.15))], PANEL),
    "ball": ([{"model": "builtin:sphere", "position": (0.4, 1.9, 0), "scale": 0.6}], PANEL),
}


@cache
def case(name):
    near, light = CASES[name]
    shot = make_shot(THINGS + near, light, CAMERA)
    return shot, traced_truth(shot, 256)


@pytest.mark.parametrize("backend", ["fragment", "compute"])
@pytest.mark.parametrize("name", CASES)
def test_other_things_keep_their_contacts(name, backend):
    shot, truth = case(name)
    seen = visibility(shot, image__backend=backend)
    assert truth.penumbra_error(seen) < 0.025
    assert truth.worst_patch(seen) < 0.15


def test_thin_legs_keep_their_contacts_under_a_framed_window():
    legs = box((-0.6, 0, 1), (0.03, 0.4, 0.01)) | {"row": {"count": 7, "step": (0.2, 0, -0.03)}}
    camera = {"position": (0.3, 1, 2), "target": (0, 0, 1), "fov_degrees": 50}
    shot = make_shot([FLOOR, *WALL, legs], WINDOW, camera)
    truth, seen = traced_truth(shot, 256), visibility(shot)
    assert truth.worst_patch(seen) < 0.15


def tint_under_a_strip_of_glass(folder, light, height, technique="auto"):
    """The strip passes a fifth of the light, and spans x from 0.2 to 0.5."""
    (folder / "pane.mtl").write_text("newmtl a\nKd 1 1 1\nd 0.8\n")
    corners = "".join(f"v {x} {height} {z}\n" for x in (0.2, 0.5) for z in (-5, 5))
    (folder / "pane.obj").write_text(f"mtllib pane.mtl\nusemtl a\n{corners}f 1 2 4 3\n")
    camera = {"position": (0, 0.3, 0.7), "target": (0, 0, 0), "fov_degrees": 50}
    shot = make_shot([FLOOR, {"model": "pane.obj"}], light, camera, folder)
    return picture(shot, technique, image__view="transmittance")[90:, :, 0]


@pytest.mark.parametrize("technique", ["jfa-sweep", "pcss"])
def test_a_pane_close_to_a_rectangle_tints_the_part_of_it_that_it_covers(technique, tmp_path):
    covered = 0.3 * 2.6 / 2.4 / 1.4  # the pane's width as the floor sees it, over the light's
    errors = tint_under_a_strip_of_glass(tmp_path, PANEL, 2.4, technique) - (1 - 0.8 * covered)
    assert np.abs(errors).mean() < 0.006
    assert np.abs(errors).max() < 0.04  # at the picture's border too


def test_a_high_panes_penumbra_is_not_cut_off_by_the_finest_cascade(tmp_path):
    sun = {"direction": (0, -1, 0), "angular_diameter_degrees": 10}
    radius = 8 * np.tan(np.radians(5))
    covered = disc_fraction(0.5 / radius) - disc_fraction(0.2 / radius)
    at_x_0 = tint_under_a_strip_of_glass(tmp_path, sun, 8)[:, 158:162].mean(axis=1)
    assert at_x_0 == pytest.approx(1 - 0.8 * covered, abs=0.025)


def test_the_inspector_shows_a_split_cone_on_its_finer_map():
    shot, truth = case("recess")
    with offline.studio(shot, inspected_settings(settings_for(shot))) as (renderer, gpu_scene):
        seen = inspect(renderer, gpu_scene, shot, (130, 110))
        texel = renderer.frame.views[seen.view].window.texel
    states = seen.believed.states
    assert seen.view > 0
    assert (states == State.OPEN).mean() == pytest.approx(truth.visibility[110, 130], abs=0.06)
    assert {State.UPPER, State.MIDDLE} <= set(states)  # the recess, and the bench
    assert np.linalg.norm(seen.taps[:, :2] - seen.place, axis=1).max() * texel < 0.75


def test_bench_times_a_light_whose_move_changes_the_plan():
    fin = box((0.705, 0, 0), (0.001, 2, 1))  # it is edge-on only once the panel has turned
    shot = make_shot([FLOOR, fin], PANEL | {"position": (0, 2.6, 3)}, CAMERA)
    assert not len(shot.edge_on[0])
    assert len(shot.with_lights_turned(1).edge_on[0])
    with offline.on_the_gpu(shot) as gpu_scene:
        settings = settings_for(shot, size=(64, 36), shadow__map_size=128)
        costs = moving_costs(gpu_scene, shot, settings, 1)
    assert costs["gl_calls"] > 100
    assert costs["light"]["total_ms"] > 0


def open_part(light, bars, xs):
    """Of a light at a height of 2.6, past long bars, from points of the floor. A ray is blocked if
    it passes between a bar's sides while it is between its underside and the light.
    """
    along = np.linspace(-1, 1, 2001)[:, None]
    if light["kind"] == "rect":
        starts, weights = along * light["size"][0] / 2, np.ones_like(along)
    else:
        starts, weights = along * light["radius"], np.sqrt(1 - along**2)
    is_open = np.ones((len(along), len(xs)), bool)
    for x, width, depth in bars:
        ends = starts + (xs - starts) * depth / 2.6
        is_open &= (np.maximum(starts, ends) < x - width / 2) | (
            np.minimum(starts, ends) > x + width / 2
        )
    return (is_open * weights).sum(axis=0) / weights.sum()


@pytest.mark.parametrize(
    ("light", "bars", "preset"),
    [
        (PANEL, BEAM, "default"),
        (DISC, BEAM, "default"),
        (PANEL | {"size": (6, 3)}, MULLIONS, "default"),
        (PANEL | {"size": (6, 3)}, MULLIONS, "fast"),
    ],
)
def test_a_bar_across_the_light_hides_only_its_own_part(light, bars, preset):
    objects = [FLOOR, *(box((x, 2.6 - depth, 0), (width, 1, 20)) for x, width, depth in bars)]
    shot = make_shot(objects, light, looking_down(2, 0.75))
    seen = visibility(shot, size=(240, 120), sweep__preset=preset).mean(axis=0)
    expected = open_part(light, bars, (np.arange(240) - 119.5) / 80)
    assert np.abs(seen - expected).max() < 0.025


@pytest.mark.parametrize("technique", ["jfa-sweep", "pcss"])
def test_a_corner_that_a_rectangles_plane_runs_through_is_lit_only_inside(technique):
    walls = [box((2.05, 0, 0), (0.1, 3, 4.2)), box((0, 0, -2.05), (4.2, 3, 0.1))]
    light = {"kind": "rect", "position": (0, 1.5, -1.7), "target": (0, 0.5, 0), "size": (0.5, 0.5)}
    inside = make_shot([FLOOR, *walls], light, {"position": (1, 1.2, -0.6), "target": (2, 1, -2)})
    outside = make_shot([FLOOR, *walls], light, {"position": (3, 1, -1), "target": (2.3, 0, -2.5)})
    assert (visibility(inside, technique)[scored(inside)] < 0.9).mean() < 0.001
    truth = traced_truth(outside)
    assert visibility(outside, technique)[(truth.visibility == 0) & truth.scored].max() < 0.2
