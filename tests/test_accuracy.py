"""Every technique against ray-traced truth."""

from functools import cache

import numpy as np
import pytest
from gltf_writer import leaf_card
from helpers import ACCURACY, FLOOR, ROOT, box, make_shot, scored, stored_truth, visibility
from ray_tracer import RayTracer

from shadows.formats.scenes import load_scene
from shadows.lab.metrics import Truth

SIZE = (480, 270)


def error_on(path, technique, **changes):
    return stored_truth(path).penumbra_error(
        visibility(load_scene(path).shot(), technique, size=SIZE, **changes)
    )


@cache
def errors(technique, **changes):
    return np.array([error_on(path, technique, **changes) for path in ACCURACY])


@pytest.mark.parametrize(
    ("technique", "changes", "limit"),
    [
        ("jfa-sweep", {}, 0.005),
        ("jfa-sweep", {"shadow__layers": 1}, 0.009),
        ("jfa", {}, 0.05),
        ("jfa", {"xbox__enabled": True, "shadow__map_size": 1024}, 0.055),
        ("jfa-eye", {}, 0.08),
        ("jfa-eye", {"xbox__enabled": True}, 0.08),
        ("pcss", {}, 0.025),
        ("smrt", {}, 0.016),
        ("moments", {}, 0.026),
        ("jfa-sweep", {"shadow__fit": "scene"}, 0.0135),
        ("raytraced", {"raytraced__samples": 128}, 0.008),
    ],
)
def test_mean_penumbra_error(technique, changes, limit):
    assert errors(technique, **changes).mean() <= limit


@pytest.mark.parametrize("name", ["street", "torch", "wide-cone"])
def test_cascades_at_least_halve_the_error_where_one_map_is_wasted(name):
    path = ROOT / f"tests/accuracy/large/{name}.toml"
    fitted = error_on(path, "jfa-sweep")
    assert fitted < 0.025
    assert fitted < 0.5 * error_on(path, "jfa-sweep", shadow__fit="scene")


@pytest.mark.parametrize("path", ACCURACY, ids=lambda path: path.stem)
def test_no_single_scene_is_far_off(path):
    assert errors("jfa-sweep")[ACCURACY.index(path)] < 0.007


def test_the_pyramid_bounds_the_search_of_pcss_for_a_lamp_inside_the_scene():
    assert error_on(ROOT / "tests/accuracy/large/torch.toml", "pcss") < 0.03


def test_presets_and_the_flood_buy_accuracy():
    default = errors("jfa-sweep").mean()
    fast, best = (errors("jfa-sweep", sweep__preset=name).mean() for name in ("fast", "best"))
    assert best < default < fast
    assert default < errors("jfa-sweep", sweep__flood=False).mean()


def test_the_products_own_tracing_agrees_with_the_stored_truth():
    plate = ROOT / "tests/accuracy/plate.toml"
    stored = np.load(plate.with_suffix(".truth.npz"))["scored"]
    own = scored(load_scene(plate).shot(), size=SIZE)
    assert (own != stored).mean() < 0.01  # outlines differ a little
    assert error_on(plate, "raytraced", raytraced__samples=512) < 0.005


def test_the_penumbra_rule_beats_the_nearest_seed():
    small = {"shadow__fit": "scene", "shadow__map_size": 1024}
    assert (
        errors("jfa", **small).mean() < 0.75 * errors("jfa", flood__rule="nearest", **small).mean()
    )


def test_filtering_beats_the_hard_shadow():
    assert errors("pcf").mean() < errors("hard").mean()


@pytest.mark.parametrize(
    "light",
    [
        {"direction": (0.6, -0.8, 0.3), "angular_diameter_degrees": 8},
        {"kind": "spot", "position": (-5, 10, -2), "target": (0, 0, 0), "radius": 1},
    ],
    ids=["sun", "spot"],
)
@pytest.mark.parametrize("technique", ["reference", "raytraced"])
def test_the_slow_techniques_agree_with_an_independent_tracer(technique, light, tmp_path):
    holes = np.kron(np.random.default_rng(1).integers(0, 2, (6, 6)), np.full((64, 64), 255))
    leaf_card(tmp_path / "leaves.glb", holes)
    objects = [
        FLOOR | {"scale": 0.6},
        {"model": "leaves.glb", "position": (-1.5, 2.5, -1), "scale": 1.5},
        {"model": "builtin:sphere", "position": (1, 1, 1)},
        box((-2, 0, 2), (0.5, 2, 0.5)),
    ]
    shot = make_shot(objects, light, {"position": (1, 7, 8), "target": (0, 0, 0)}, tmp_path)
    size = (160, 90)
    traced = RayTracer(shot.scene).visibility(shot.camera, shot.light, size)
    seen = visibility(shot, technique, size=size, reference__samples=256, shadow__map_size=768)
    assert Truth(traced, scored(shot, size=size)).penumbra_error(seen) < 0.01
