"""Ambient light and its occlusion, shafts, emission, normal maps and the highlight."""

from itertools import chain

import numpy as np
import pytest
from gltf_writer import CARD, CARD_UV, Gltf
from helpers import (
    FLOOR,
    OVERHEAD_SUN,
    UNMETERED,
    box,
    looking_down,
    make_shot,
    picture,
    settings_for,
    visibility,
)
from PIL import Image

import shadows
from shadows.formats.scenes import load_scene
from shadows.pipeline.offline import studio
from shadows.scene.model import linear
from shadows.scene.scene import quietly
from shadows.settings import EFFECTS, schedule

OFF = {f"look__{effect}": False for effect in EFFECTS}
PLAIN = OFF | UNMETERED | {"image__antialias": False, "image__tone_map": False, "fog__density": 0}
WHITE_SUN = OVERHEAD_SUN | {"color": (1, 1, 1), "intensity": 0.5}


def light(shot, **changes):
    return linear(picture(shot, size=(65, 65), shadow__map_size=512, **PLAIN | changes) / 255)


def card(folder, material, sun=WHITE_SUN, **images):
    gltf = Gltf(nodes=[{"mesh": 0}])
    for slot, texel in images.items():
        material = material | {slot: gltf.texture(Image.new("RGB", (2, 2), texel))}
    gltf.mesh(material=material, TEXCOORD_0=CARD_UV, NORMAL=CARD * 0 + np.float32([0, 1, 0]))
    gltf.save(folder / "card.glb")
    return make_shot([{"model": "card.glb"}], sun, looking_down(4, 0.9), folder)


def test_no_effect_touches_visibility_or_the_console():
    shot, small = load_scene("showcase").shot(), {"size": (160, 90), "shadow__map_size": 256}
    assert np.array_equal(visibility(shot, **small), visibility(shot, **small, **OFF))
    console = small | {"xbox__enabled": True}
    assert np.array_equal(picture(shot, **console), picture(shot, **console, **OFF))
    for effect in set(EFFECTS) - {"emission", "lamps"}:  # it has nothing that glows
        without = picture(shot, **small, **{f"look__{effect}": False})
        assert np.abs(picture(shot, **small).astype(int) - without).max() > 3, effect


def test_the_ambient_colour_and_level_multiply_the_light_in_shade():
    shot = make_shot([FLOOR], OVERHEAD_SUN | {"intensity": 0}, looking_down(4, 1))
    tinted = light(shot, look__ambient_level=2, look__ambient_color=(1, 0.5, 0))
    expected = 2 * linear((1, 0.5, 0)) * light(shot).mean(axis=(0, 1))
    assert tinted.mean(axis=(0, 1)) == pytest.approx(expected, abs=0.005)


def test_occlusion_darkens_the_foot_of_a_wall_and_not_open_floor():
    dark = OVERHEAD_SUN | {"intensity": 0}
    camera = {"position": (3, 3, 0), "target": (0, 0, 0)}
    shot = make_shot([FLOOR, box((-1, 0, 0), (2, 3, 9))], dark, camera)
    kept = (light(shot, look__ambient_occlusion=True) / light(shot)).mean(axis=(1, 2))
    assert kept[31:35].min() < 0.75
    assert kept[50:].min() > 0.99


def test_a_stills_samples_smooth_the_bands_of_occlusion():
    camera = {"position": (2, 1, 3), "target": (0, 0.4, 0), "fov_degrees": 25}
    shot = make_shot([FLOOR, box((0, 0, 0), (30, 9, 0.1))], {"intensity": 0}, camera)
    settings = settings_for(shot, "hard", (640, 480), image__samples=5, look__bounce=False)
    with studio(shot, settings) as (renderer, gpu_scene):
        frames = [  # it yields before each sample but the first
            renderer.executor.read("soft_light")[..., 0].astype(float)
            for _ in chain(renderer.samples(gpu_scene, shot, quietly, np.inf), [None])
        ]

    def banding(occlusion):  # a high difference leaves nothing of a smooth slope
        return np.abs(np.diff(occlusion[68:95, 140:180], 4, axis=0)).mean()

    assert len(frames) == 5
    assert banding(np.mean(frames, axis=0)) < 0.75 * banding(frames[0])


def test_shaded_fog_loses_the_suns_part_of_its_light():
    roofed = [FLOOR | {"color": (0, 0, 0)}, box((0, 6, 0), (20, 0.1, 20))]
    shot, fog = make_shot(roofed, OVERHEAD_SUN, looking_down(5, 0.5)), {"fog__density": 0.1}
    shaded = light(shot, look__light_shafts=True, **fog).mean(axis=(0, 1))
    assert shaded == pytest.approx(0.25 * (1 - np.exp(-0.5)) * linear((0.8, 0.85, 0.9)), abs=0.004)
    open_air = make_shot(roofed[:1], OVERHEAD_SUN, looking_down(5, 0.5))
    assert np.array_equal(light(open_air, look__light_shafts=True, **fog), light(open_air, **fog))


def test_emission_adds_its_factor_times_its_texture(tmp_path):
    strength = {"KHR_materials_emissive_strength": {"emissiveStrength": 2}}
    black = {"pbrMetallicRoughness": {"baseColorFactor": (0, 0, 0, 1)}, "extensions": strength}
    shot = card(
        tmp_path, black | {"emissiveFactor": (0.4, 0.2, 0)}, emissiveTexture=(255, 128, 255)
    )
    expected = 0.8, 0.4 * linear(128 / 255), 0
    assert light(shot, look__emission=True).mean(axis=(0, 1)) == pytest.approx(expected, abs=0.01)
    assert light(shot).max() < 0.001


@pytest.mark.parametrize(
    ("texel", "toward"), [((218, 128, 218), (1, 0)), ((128, 218, 218), (0, -1))]
)
def test_a_normal_map_tilts_the_surface_as_gltf_defines(tmp_path, texel, toward):
    """Red is along u, and green is up the image, against v."""
    sun = WHITE_SUN | {"direction": (-toward[0], -1, -toward[1])}
    shot = card(tmp_path, {"name": "bumpy"}, sun, normalTexture=texel)
    bumped, flat = (
        light(shot, look__normal_maps=on, look__ambient_level=0) for on in (True, False)
    )
    assert (bumped.mean(), flat.mean()) == pytest.approx((0.5, 0.5 * np.sqrt(0.5)), abs=0.005)


def test_the_highlight_has_the_peak_of_ggx(tmp_path):
    black = {"baseColorFactor": (0, 0, 0, 1), "roughnessFactor": 0.4, "metallicFactor": 0}
    shine = light(
        card(tmp_path, {"pbrMetallicRoughness": black}), look__specular=True, look__ambient_level=0
    )
    assert shine[32, 32, 0] == pytest.approx(0.5 * 0.04 / (4 * 0.4**4), rel=0.04)
    assert shine[0, 0, 0] < 0.5 * shine[32, 32, 0]


def test_a_model_does_without_a_normal_map_that_was_not_sent_along(tmp_path):
    gltf = Gltf(nodes=[{"mesh": 0}], images=[{"uri": "gone.png"}], textures=[{"source": 0}])
    gltf.mesh(material={"normalTexture": {"index": 0}}, TEXCOORD_0=CARD_UV)
    (note,) = load_scene(gltf.save(tmp_path / "m.glb")).notes
    assert "gone.png" in note


@pytest.mark.parametrize(
    ("technique", "counts"), [("jfa", range(4, 7)), ("jfa-sweep", range(1, 4))]
)
def test_each_pass_changes_the_showcase(technique, counts):
    shot = load_scene("showcase").shot()
    seen = [
        visibility(shot, technique, flood__steps=schedule(count), shadow__fit="scene")
        for count in counts
    ]
    assert (np.abs(np.diff(seen, axis=0)) > 0.05).mean(axis=(1, 2)).min() > 0.004


def test_the_showcase_has_no_black_gap_under_its_eaves():
    eaves = shadows.Camera(position=(-0.4, 3.2, 7.6), target=(-0.8, 3.72, -5.2), fov_degrees=5)
    light = shadows.render(camera=eaves, technique="hard", view="indirect", size=(320, 100))
    assert light.sum(axis=2).min() > 0.2 * np.median(light.sum(axis=2))
