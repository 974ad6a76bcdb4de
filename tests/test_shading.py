"""Fog, leaves and edges."""

import numpy as np
import pytest
from gltf_writer import leaf_card
from helpers import (
    FLOOR,
    OVERHEAD_SUN,
    box,
    looking_down,
    make_shot,
    picture,
    settings_for,
    visibility,
)

import shadows
from shadows.pipeline.offline import studio
from shadows.scene.model import linear
from shadows.scene.transforms import unit

pytestmark = pytest.mark.quick

RAMP = np.tile(np.arange(256), (4, 1))  # alpha rises along x
PLAIN = {"image__antialias": False, "image__tone_map": False}


def is_green(pixels):
    return pixels[..., 1].astype(int) > pixels[..., 0].astype(int) + 30


@pytest.mark.parametrize("density", [0.02, 0.1])
def test_fog_follows_its_formula_per_pixel_in_linear_light(density):
    shot = make_shot([FLOOR | {"scale": 5}], OVERHEAD_SUN | {"intensity": 0.2}, looking_down(5, 10))
    clear, foggy = (
        linear(picture(shot, size=(64, 64), fog__density=each, **PLAIN) / 255)
        for each in (0, density)
    )
    z, x = (np.indices((64, 64)) + 0.5 - 32) * 10 / 32
    kept = np.exp(-density * np.sqrt(x * x + z * z + 25))[..., None]
    assert np.abs(foggy - (clear * kept + linear((0.80, 0.85, 0.90)) * (1 - kept))).max() < 0.012


@pytest.mark.parametrize(
    ("material", "threshold", "clipped"),
    [
        ({}, 0.5, 0.5),
        ({}, 0.2, 0.2),
        ({}, 0.8, 0.8),
        ({"alphaCutoff": 0.25}, 0.5, 0.25),
        ({"alphaMode": "OPAQUE"}, 0.5, 0.0),
    ],
)
def test_a_graded_leaf_and_its_shadow_end_at_the_cutoff(tmp_path, material, threshold, clipped):
    leaf_card(tmp_path / "leaf.glb", RAMP, **material)
    objects = [FLOOR, {"model": "leaf.glb", "position": (0, 3, 0)}]
    changes = {"size": (200, 200), "leaves__threshold": threshold}
    below = make_shot(objects, OVERHEAD_SUN, looking_down(2, 1), tmp_path)
    assert visibility(below, **changes)[100].mean() == pytest.approx(clipped, abs=0.015)
    above = make_shot(objects, OVERHEAD_SUN, looking_down(5, 2.5), tmp_path)
    assert 1 - is_green(picture(above, **changes, **PLAIN))[100].mean() == pytest.approx(
        clipped, abs=0.015
    )


def test_a_shadow_has_the_shape_of_the_mask(tmp_path):
    mask = np.random.default_rng(0).integers(0, 2, (8, 8))
    leaf_card(tmp_path / "leaf.glb", np.kron(mask, np.full((16, 16), 255)))
    objects = [FLOOR, {"model": "leaf.glb", "position": (0, 3, 0)}]
    shot = make_shot(objects, OVERHEAD_SUN, looking_down(2, 1), tmp_path)
    assert np.array_equal(visibility(shot, size=(8, 8)), 1 - mask)


def test_leaves_do_not_thin_out_with_distance(tmp_path):
    mask = np.random.default_rng(0).random((128, 128)) < 0.3
    leaf_card(tmp_path / "leaf.glb", np.kron(mask, np.full((8, 8), 255)))
    objects = [FLOOR, {"model": "leaf.glb", "position": (0, 3, 0)}]
    # A pixel, and a texel of the map, each span several of the mask's squares.
    above = make_shot(objects, OVERHEAD_SUN, looking_down(5, 2.5), tmp_path)
    assert is_green(picture(above, size=(41, 41), **PLAIN)).mean() == pytest.approx(0.3, abs=0.05)
    below = make_shot(objects, OVERHEAD_SUN, looking_down(2, 0.9), tmp_path)
    square = visibility(below, size=(64, 64), shadow__map_size=256)
    assert 1 - square.mean() == pytest.approx(0.3, abs=0.05)


def test_a_large_scene_with_no_camera_is_not_lost_in_fog(tmp_path):
    scene = tmp_path / "big.toml"
    scene.write_text('[[object]]\nmodel = "builtin:box"\nscale = 3000\ncolor = [1, 0, 0]')
    red, green, _ = shadows.render(scene, size=(33, 33))[16, 16].astype(int)
    assert red > green + 40
    scene.write_text("settings.FOG.density = 0.002\n" + scene.read_text())
    assert np.ptp(shadows.render(scene, size=(33, 33))[16, 16]) < 40


def test_anti_aliasing_comes_nearer_to_a_supersampled_edge():
    slab = box((0, 0, 0), (3, 0.1, 3)) | {"rotation_degrees": 9, "color": (0.1, 0.1, 0.1)}
    shot = make_shot([slab], OVERHEAD_SUN, looking_down(8, 2.5))
    fine = picture(shot, size=(96, 96), image__supersample=4).astype(int)
    smoothed, jagged = (
        np.square(picture(shot, size=(96, 96), image__antialias=each) - fine).sum()
        for each in (True, False)
    )
    assert smoothed < 0.6 * jagged


@pytest.mark.parametrize(
    ("eye", "target"),
    [((0, 2, 6), (0, 2, 0)), ((0, 3, 0), (0.1, 0, 0)), ((0.3, 1, 0), (0, 4, 0))],
    ids=["from the side", "from inside", "toward the lamp"],
)
def test_a_narrow_spots_shaft_is_the_integral_along_each_ray(eye, target):
    spot = {"kind": "spot", "position": (0, 4, 0), "target": (0, 0, 0), "cone_degrees": 12}
    shot = make_shot([FLOOR], spot, {"position": eye, "target": target, "fov_degrees": 30})
    with studio(shot, settings_for(shot, size=(256, 256), fog__density=0.05)) as (renderer, scene):
        renderer.draw(scene, shot)
        seen = renderer.executor.read("soft_light")[2::4, 2::4, 1].ravel()

    rows, columns = np.mgrid[4:256:8, 4:256:8].reshape(2, -1)
    rays = unit(shot.camera.rays(256 * rows + columns, (256, 256)))
    metres = np.arange(0.002, 8, 0.004)
    from_lamp = eye + rays[:, None] * metres[:, None] - (0, 4, 0)
    distances = np.linalg.norm(from_lamp, axis=2)
    inward = np.interp(-from_lamp[..., 1] / distances, np.cos(np.radians((6, 4.8))), (0, 1))
    light = inward**2 * (3 - 2 * inward) * (from_lamp[..., 1] > -4) / (distances**2 / 16 + 0.05)
    expected = (light * np.exp(-0.05 * metres)).sum(axis=1) * 0.05 * 0.004
    assert np.abs(seen - expected).sum() < 0.08 * expected.sum()  # the blur takes 0.05


@pytest.mark.parametrize("density", [1e-4, 0.003, 0.05])  # from the fewest steps to the most
def test_a_bulbs_glow_is_the_integral_along_each_ray_however_thin_the_fog(density):
    bulb = {"kind": "point", "position": (0, 2, 0), "radius": 0.01}
    shot = make_shot([FLOOR], bulb, {"position": (0, 9, 0), "target": (0.1, 0, 0)})
    own = {"size": (128, 128), "fog__density": density, "image__auto_exposure": False}
    with studio(shot, settings_for(shot, **own, shadow__map_size=128)) as (renderer, scene):
        renderer.draw(scene, shot)
        seen = renderer.executor.read("soft_light")[2::4, 2::4, 1].ravel()

    rows, columns = np.mgrid[4:128:8, 4:128:8].reshape(2, -1)
    rays = unit(shot.camera.rays(128 * rows + columns, (128, 128)))
    metres = np.arange(0.005, 11, 0.01)
    from_lamp = rays[:, None] * metres[:, None] + (0, 7, 0)
    light = (from_lamp[..., 1] > -2) / (from_lamp**2).sum(axis=2)
    expected = (light * np.exp(-density * metres)).sum(axis=1) * density * 0.01
    is_clear_of_it = light.max(axis=1) < 1
    assert seen[is_clear_of_it] == pytest.approx(expected[is_clear_of_it], rel=0.03)
