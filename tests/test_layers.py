"""The sweep's layers: against stored ray tracing, and on meshes that enclose nothing."""

from functools import cache

import numpy as np
import pytest
import trimesh
from helpers import (
    FLOOR,
    ROOT,
    box,
    looking_down,
    make_shot,
    picture,
    settings_for,
    stored_truth,
    traced_truth,
    visibility,
)

from shadows.formats.models import read_model
from shadows.formats.scenes import load_scene
from shadows.pipeline.offline import studio
from shadows.pipeline.plan import Plan
from shadows.pipeline.quality import lowered
from shadows.scene.solids import solid_signs

SCENES = sorted((ROOT / "tests/accuracy/layers").glob("*.toml"))
WIDE_SUN = {"direction": (0, -1, 0), "angular_diameter_degrees": 20}
BESIDE = {"position": (1, 1.5, 3), "target": (0, 0, 0)}


@cache
def figures(path, **changes):
    seen = visibility(load_scene(path).shot(), size=(480, 270), **changes)
    return stored_truth(path).figures(seen)


@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_no_fault_can_be_seen_where_one_map_has_a_plain_one(path):
    assert figures(path)["penumbra_error"] < 0.011
    assert figures(path)["worst_patch"] < 0.05
    # Exact triangles mend some of these scenes too, and must not stand in for the layers here.
    alone, plain = (figures(path, sweep__edge_on=0, shadow__layers=n) for n in (2, 1))
    assert alone["worst_patch"] < 0.05 < 0.1 < plain["worst_patch"]


def test_both_backends_have_the_layers():
    computed = figures(SCENES[0], image__backend="compute")
    assert computed == pytest.approx(figures(SCENES[0]), rel=0.02)


def test_casters_at_three_heights_all_cast():
    shot = load_scene("layers").shot()
    truth = traced_truth(shot, size=(480, 270))
    assert truth.worst_patch(visibility(shot, size=(480, 270))) < 0.06
    assert truth.worst_patch(visibility(shot, size=(480, 270), shadow__layers=1)) > 0.2


def test_each_view_shows_its_own_layer():
    """Three plates lie one above another, and the smaller are the lower."""
    plates = [box((0, y, 0), (side, 0.01, side)) for y, side in ((10, 3), (3, 2), (0.9, 1))]
    sun = {"direction": (0, -1, 0), "angular_diameter_degrees": 30}
    shot = make_shot([FLOOR | {"scale": 0.2}, *plates], sun, looking_down(0.8, 1.4))

    def bright_area(view, channel):
        seen = picture(shot, size=(200, 200), image__view=view, shadow__fit="scene")
        return (seen[..., channel] > 160).mean() * 4.85**2  # the map spans the floor, turned by 14°

    areas = [
        bright_area(f"{name}-layer", n) for name, n in (("upper", 2), ("middle", 1), ("lowest", 0))
    ]
    assert areas == pytest.approx([9, 4, 1], rel=0.15)
    cut = picture(shot, size=(200, 200), image__view="cut", shadow__fit="scene")[100, 100]
    assert cut[2] > cut[0] > cut[1]  # violet


@pytest.mark.parametrize(
    ("change", "sign"),
    [
        (lambda faces: faces, 1),
        (lambda faces: faces[:, ::-1], -1),
        (lambda faces: faces[1:], 0),
        (lambda faces: np.vstack([faces[:1, ::-1], faces[1:]]), 0),
    ],
    ids=["closed", "inside out", "with a hole", "one face flipped"],
)
def test_only_a_closed_mesh_is_solid(change, sign, tmp_path):
    ball = trimesh.creation.icosphere(1)
    trimesh.Trimesh(ball.vertices, change(ball.faces), process=False).export(tmp_path / "ball.stl")
    (part,) = read_model(tmp_path / "ball.stl").parts
    assert set(solid_signs(part.mesh)) == {sign}


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_solids_sides_cast_though_they_are_edge_on_to_the_light(mirror):
    shot = make_shot(
        [FLOOR | {"scale": 0.4}, box((0, 0, 0), (2 * mirror, 2, 0.2))], WIDE_SUN, BESIDE
    )
    truth = traced_truth(shot)
    plain, layered = (
        truth.worst_patch(visibility(shot, shadow__layers=n, sweep__edge_on=0)) for n in (1, 2)
    )
    assert layered < 0.08 < 0.15 < plain


@pytest.mark.parametrize("faces", ["f 4 3 2 1\nf 5 6 7 8", "f 1 2 3 4\nf 8 7 6 5"])
def test_the_air_between_two_sheets_is_not_solid(faces, tmp_path):
    """They have the top and the bottom of a box, wound either way, and no sides."""
    corners = ((-1, -0.1), (1, -0.1), (1, 0.1), (-1, 0.1))
    vertices = "".join(f"v {x} {y} {z}\n" for y in (2, 0.3) for x, z in corners)
    (tmp_path / "sheets.obj").write_text(f"{vertices}{faces}\n")
    shot = make_shot([FLOOR | {"scale": 0.4}, {"model": "sheets.obj"}], WIDE_SUN, BESIDE, tmp_path)
    assert traced_truth(shot).worst_patch(visibility(shot)) < 0.04


def test_a_crack_between_two_slats_is_not_solid_down_to_the_floor():
    """The slats are 2 cm thick and at two heights, and the cracks are narrower than a texel."""
    slats = [box((0.1013 * n, 1 + 0.3 * (n % 2), 0), (0.1, 0.02, 1)) for n in range(-10, 10)]
    shot = make_shot([box((0, -0.2, 0), (9, 0.2, 9)), *slats], WIDE_SUN, BESIDE)
    with studio(shot, settings_for(shot, shadow__cascades=1)) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, shot)
        run = renderer.frame.own_run
        thickness = renderer.executor.read("layers", run)[..., 2]
        heights = 1 - 2 * renderer.executor.read("light_depth", run)[::2, ::2, 0]
    floor = heights[heights > 0].min()
    metres = 1.32 / (heights.max() - floor)
    on_slats = thickness[(metres * (heights - floor) > 0.5) & (thickness < 1)]
    assert metres * on_slats.max() == pytest.approx(0.02, abs=0.002)


def test_no_light_leaks_past_a_ledge_that_lies_over_other_sheets(tmp_path):
    """The sheet at 3 m is the third from the top under the ledge, and hides the whole sun."""
    sheets = [(4.0, 0.0), (3.9, 0.0), (3.0, 1.0), (2.4, 1.0)]  # heights, and where each ends
    corners = [
        f"v {x} {y} {z}"
        for y, end in sheets
        for x, z in ((-1, -1), (-1, 1), (end + 0.2 * (end < 1), 1), (end, -1))
    ]
    faces = [f"f {n} {n + 1} {n + 2} {n + 3}" for n in range(1, len(corners), 4)]
    (tmp_path / "sheets.obj").write_text("\n".join(corners + faces))
    objects = [FLOOR, {"model": "sheets.obj"}]
    shot = make_shot(objects, WIDE_SUN, looking_down(2, 0.3), tmp_path)
    assert visibility(shot, size=(96, 96), shadow__map_size=512).max() < 0.005


def test_the_layers_add_at_most_half_to_the_memory():
    plain, layered = (
        Plan(settings_for(size=(1920, 1080), shadow__layers=n)).megabytes for n in (1, 2)
    )
    assert plain < layered < 1.5 * plain


def test_the_targets_take_what_the_plan_says():
    shot = load_scene("showcase").shot()
    with studio(shot, settings_for(shot, image__samples=2, shadow__map_size=512)) as parts:
        renderer, gpu_scene = parts
        renderer.draw(gpu_scene, shot)
        assert len(renderer.frame.views) == renderer.settings.shadow.cascades
        assert renderer.executor.targets.megabytes == pytest.approx(renderer.plan.megabytes, 0.01)


def test_the_fast_preset_has_one_layer_and_smaller_maps():
    shot = load_scene(SCENES[0]).shot()
    fast = visibility(shot, sweep__preset="fast", shadow__map_size=512)
    budget = {"spokes": 27, "taps": 7, "density": 3.0}
    plain = visibility(shot, sweep__default=budget, shadow__layers=1, shadow__map_size=320)
    assert np.array_equal(fast, plain)
    assert settings_for(technique="pcss", sweep__preset="fast").map_size == 2048


@pytest.mark.parametrize("preset", ["fast", "default"])
def test_a_draft_has_the_layers_of_its_picture_and_the_map_size_that_is_set_for_it(preset):
    layers = [({"sweep.preset": "fast"}, "test")] * (preset == "fast")
    low = lowered(layers, (640, 360))
    assert low.map_size == low.viewer.software.map_size
    assert ("layers" in Plan(low).by_name) == (preset == "default")


def test_no_light_leaks_between_unlike_casters_in_a_narrow_penumbra():
    """On so small a map, no penumbra is wide enough for a cut."""
    path = ROOT / "tests/accuracy/large/wide-cone.toml"
    assert figures(path, shadow__map_size=512)["worst_patch"] < 0.05
