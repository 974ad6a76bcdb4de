"""Xbox mode changes what is rendered."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import ACCURACY, FLOOR, make_shot, picture, scored, settings_for, visibility
from scipy.ndimage import minimum_filter

from shadows import UnavailableError
from shadows.formats.scenes import load_scene
from shadows.gpu.draw_list import DrawList
from shadows.pipeline.offline import studio
from shadows.settings import VIEWS
from shadows.xbox.profile import DISCARDED_PURPLE, XBOX_360

XBOX = {"xbox__enabled": True}


def test_the_lights_targets_are_unfiltered_halves_that_hold_exact_positions():
    shot = load_scene(ACCURACY[0]).shot()
    with studio(shot, settings_for(shot, **XBOX)) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, shot)
        assert (renderer.settings.technique, renderer.executor.backend) == ("jfa", "fragment")
        for name in ("occluders", "seeds"):
            texture = renderer.executor.texture(name)
            assert (texture.dtype, texture.components, texture.size) == ("f2", 4, (2048, 2048))
            assert texture.filter == (renderer.gpu.context.NEAREST,) * 2
        occluders = renderer.executor.read("occluders")
    y, x = np.nonzero(occluders[..., 2])
    assert x.max() > 1800  # well past 1024, where a half loses texel centres
    assert np.array_equal(occluders[y, x, :2].astype(int) + 1024, np.stack([x, y], axis=1))


def test_half_floats_lose_little_in_a_small_scene_and_much_in_a_deep_one():
    def loss(name):
        shot = load_scene(name).shot()
        difference = np.abs(
            visibility(shot, "jfa", **XBOX) - visibility(shot, "jfa", shadow__fit="scene")
        )
        return difference[scored(shot)].mean()

    small, deep = loss("contact"), loss("deep")
    assert 0 < small < 0.001
    assert deep > 10 * small


def test_tiling_draws_once_per_tile_and_changes_no_pixel(monkeypatch):
    shot = load_scene("contact").shot()
    with studio(shot, settings_for(shot, size=(1280, 720), **XBOX)) as (renderer, gpu_scene):
        shaders, draw = [], DrawList.draw
        monkeypatch.setattr(DrawList, "draw", lambda *a: (shaders.append(a[1].shader), draw(*a)))
        renderer.draw(gpu_scene, shot)
        tiled = renderer.read_picture()
        assert shaders == ["scene/gbuffer.frag"] * 2 + ["scene/occluder.frag"] * 7

        shaders.clear()
        profile = replace(XBOX_360, tile_width=lambda step: step.size[0])
        renderer.executor.load(renderer.plan.passes, profile, "fragment")
        renderer.draw(gpu_scene, shot)
        assert len(shaders) == 2
        assert np.array_equal(renderer.read_picture(), tiled)


def test_the_overlay_marks_the_tile_borders():
    shot, options = make_shot([FLOOR]), {"size": (1280, 720), "shadow__map_size": 64, **XBOX}
    marked = picture(shot, xbox__show_tiles=True, **options) != picture(shot, **options)
    columns = np.flatnonzero(marked.any(axis=(0, 2)))
    assert 640 in columns
    assert all(min(x % 640, -x % 640) <= 2 for x in columns)


def test_a_target_is_purple_until_it_is_drawn(monkeypatch):
    shot = make_shot([FLOOR])
    with studio(shot, settings_for(shot, shadow__map_size=64, **XBOX)) as (renderer, gpu_scene):
        monkeypatch.setattr(renderer.gpu, "draw_generated", lambda *_: None)
        renderer.draw(gpu_scene, shot)
        assert (renderer.read_picture() == (68, 34, 136)).all()


@pytest.mark.parametrize("view", VIEWS)
def test_no_purple_reaches_a_finished_frame(view):
    shot = load_scene("cut-off").shot()
    settings = settings_for(shot, size=(333, 187), shadow__map_size=1200, image__view=view, **XBOX)
    frames = []
    with studio(shot, settings) as (renderer, gpu_scene):
        for color in (DISCARDED_PURPLE, (1, 1, 0, 0.3)):  # if either showed, the two would differ
            profile = replace(XBOX_360, discarded=color)
            renderer.executor.load(renderer.plan.passes, profile, "fragment")
            renderer.draw(gpu_scene, shot)
            frames.append(renderer.read_picture())
    assert np.array_equal(*frames)
    assert not (frames[0] == (68, 34, 136)).all(axis=2).any()


def test_the_background_is_cornflower_blue_where_there_is_no_sky():
    camera, options = {"position": (0, 1, 5), "target": (0, 1, 0)}, {"shadow__map_size": 64, **XBOX}
    assert (picture(make_shot([FLOOR], camera=camera), **options)[0] == (100, 149, 237)).all()
    with_sky = picture(make_shot([FLOOR], camera=camera, sky={}), **options)
    assert not (with_sky[0] == (100, 149, 237)).all(axis=1).any()


def test_the_showcase_has_no_acne():
    shot, size = load_scene("showcase").shot(), (640, 360)
    in_full_light = minimum_filter(visibility(shot, "jfa", size=size, shadow__fit="scene"), 5) == 1
    in_full_light &= scored(shot, size=size)
    assert in_full_light.sum() > 10_000
    assert (visibility(shot, size=size, **XBOX)[in_full_light] < 0.9).mean() < 0.002


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--map-size", 4096), ("occluders", "26 tiles", "limit is 15", "--map-size 2912")),
        (("--size", "3840x2160"), ("surfaces", "limit is 15", "--size")),
        (("--technique", "jfa-sweep"), ("bit operations",)),
        (("--backend", "compute"), ("no compute stage",)),
    ],
)
def test_refusals(command, folder, options, words):
    status, _, err = command("render", "contact", "--xbox", *options, "-o", "x.png")
    assert (status, err.count("\n")) == (1, 1)
    assert all(word in err for word in words), err
    assert not list(folder.iterdir())


def test_a_refusal_allocates_nothing_and_keeps_the_last_settings():
    shot = make_shot([FLOOR])
    good = settings_for(shot, shadow__map_size=64, **XBOX)
    with studio(shot, good) as (renderer, _):
        texture = renderer.executor.texture("occluders")
        with pytest.raises(UnavailableError):
            renderer.configure(settings_for(shot, shadow__map_size=4096, **XBOX))
        assert (renderer.settings, renderer.executor.texture("occluders")) == (good, texture)
