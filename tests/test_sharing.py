"""What pixels share with their neighbours and with the last frame, against closed forms."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import (
    FLOOR,
    box,
    disc_fraction,
    looking_down,
    make_shot,
    settings_for,
    traced_truth,
    visibility,
)
from test_motion import BOXES, CAMERA, SIZE, SUN, WALKER
from test_penumbra import X, profile, sun

from shadows.lab.bench import taps_per_pixel
from shadows.pipeline.offline import studio
from shadows.pipeline.plan import Plan
from shadows.techniques.inputs import SHADOW_TILES

SAMPLED = pytest.mark.parametrize("technique", ["jfa-sweep", "pcss", "smrt"])


@SAMPLED
@pytest.mark.parametrize("radius", [0.04, 0.08, 0.4])  # 8, 16 and 80 pixels
def test_a_shared_penumbra_has_no_grain_no_blur_and_no_ring(technique, radius):
    seen = profile(sun(radius), technique)[8:-8]
    assert seen.std(axis=0).max() < (0.012 if technique == "jfa-sweep" else 0.03)
    assert np.abs(seen.mean(axis=0) - disc_fraction(X / radius)).max() < 0.06
    assert np.diff(seen.mean(axis=0)).min() > -0.006


@pytest.mark.parametrize("technique", ["jfa-sweep", "smrt"])
def test_sharing_saves_most_of_the_reads(technique):
    wide = BOXES.lit_by([BOXES.light.resized(16)])
    taps = []
    for denoise in (True, False):
        settings = settings_for(wide, technique, (1280, 720), shadow__denoise=denoise)
        with studio(wide, settings) as (renderer, gpu_scene):
            taps.append(taps_per_pixel(renderer, gpu_scene, wide))
    assert taps[0] < 0.5 * taps[1]


@pytest.mark.parametrize("width", [0.006, 0.012, 0.025, 0.1])  # the penumbra's radius is 0.28
def test_a_rope_that_most_spokes_step_over_throws_all_of_its_shadow(width):
    """However widely it is spread, a shadow adds up to its caster's width."""
    rope = box((0, 4, 0), (width, 0.002, 8)) | {"rotation_degrees": 3}
    light = {"direction": (0, -1, 0), "angular_diameter_degrees": 8}
    seen = visibility(make_shot([FLOOR, rope], light, looking_down(1, 0.25)), size=(400, 100))
    assert (1 - seen).sum(axis=1).mean() * 2 / 400 == pytest.approx(width, rel=0.12)


@pytest.mark.parametrize(("pixels", "degrees"), [(3.5, 10), (8, 55), (8, 80)])
def test_a_ropes_narrow_penumbra_has_no_stripes(pixels, degrees):
    radius, turn = 0.005 * pixels, np.radians(degrees)
    rope = box((0, 3, 0), (radius / 10, 1e-4, 8)) | {"rotation_degrees": degrees}
    light = {"direction": (0, -1, 0), "angular_diameter_degrees": 2 * np.degrees(radius / 3)}
    seen = visibility(make_shot([FLOOR, rope], light, looking_down(1, 0.45)), shadow__map_size=512)
    z, x = np.ogrid[-89.5:90, -159.5:160]
    away = (x * np.cos(turn) - z * np.sin(turn)) / pixels
    errors = seen - 1 + disc_fraction(away + 0.05) - disc_fraction(away - 0.05)
    assert np.sqrt((errors[np.abs(away) < 1] ** 2).mean()) < 0.0095


@SAMPLED
@pytest.mark.parametrize("size", [(2, 0.04), (0.04, 2)])
def test_a_strips_penumbra_is_a_ramp_along_its_length_and_stays_sharp_across_it(technique, size):
    """A roof covers x < 0, a third of the way up to the strip. Its penumbra is a straight ramp."""
    light = {"kind": "rect", "position": (0, 12, 0), "target": (0, 0, 0), "size": size}
    seen = profile(light, technique)[8:-8]
    expected = np.clip(0.5 + X / (0.5 * size[0]), 0, 1)
    assert np.abs(seen.mean(axis=0) - expected).max() < (0.06 if size[0] > size[1] else 0.25)
    assert np.abs(seen - expected)[:, np.abs(X) > 0.25 * size[0] + 0.03].max() < 0.02


@pytest.mark.parametrize(("size", "radii"), [((2, 0.01), (15, 0)), ((0.01, 2), (0, 15))])
def test_the_filter_is_as_wide_each_way_as_a_strips_penumbra(size, radii):
    """That has a radius of 108 pixels along the strip, and of half a pixel across it."""
    light = {"kind": "rect", "position": (0, 4, 0), "target": (0, 0, 0), "size": size}
    shot = make_shot([FLOOR, box((0, 1.5, 0), (0.3, 0.01, 0.3))], light, looking_down(1, 0.5))
    with studio(shot, settings_for(shot)) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, shot)
        bits = renderer.executor.read("noisy_visibility")[90, 160].view("i4")[1]
    assert (bits & 15, bits >> 4 & 15) == radii


def live(shots, columns=None, **changes):
    """The viewer's last frame, and how many tiles each frame has worked out."""
    settings = settings_for(shots[0], size=SIZE, image__view="visibility", **changes)
    with studio(shots[0], settings, moving=True) as (renderer, gpu_scene):
        worked = []
        for number, shot in enumerate(shots):
            renderer.columns = columns[number] if columns else renderer.columns
            if not renderer.advance(gpu_scene, shot, live=True):
                renderer.draw(gpu_scene, shot)
            worked.append((renderer.executor.read(SHADOW_TILES.name) > 0).sum())
        return renderer.read_visibility(), worked


def orbit(shot, frames):
    return [replace(shot, camera=shot.camera.orbited(0.3 * n, 0)) for n in range(frames)]


@pytest.mark.parametrize("degrees", [1, 8])
def test_while_only_the_camera_moves_tiles_take_turns_and_stay_true(degrees):
    """Under the smaller sun, the bars' shadows are too sharp to be carried from frame to frame."""
    bars = [box((-2, 1.5, 0.3 * n), (3, 0.05, 0.05)) for n in range(-6, 6)]
    sun = SUN | {"angular_diameter_degrees": degrees}
    shots = orbit(make_shot([FLOOR, *bars], sun, CAMERA), 14)
    seen, worked = live(shots)
    truth = traced_truth(shots[-1], 256, size=SIZE)
    fresh = truth.penumbra_error(visibility(shots[-1], size=SIZE))
    assert np.mean(worked[1:]) < (0.8 if degrees > 1 else 1.1) * worked[0]
    assert truth.penumbra_error(seen) < 1.1 * fresh


@pytest.mark.parametrize("what", ["light", "caster"])
def test_no_tile_keeps_a_shadow_that_has_moved(what):
    first = make_shot([FLOOR, WALKER, box((-3, 0, 0), (0.3, 2, 1))], SUN, CAMERA)
    shots = [
        first.with_lights_turned(3 * n) if what == "light" else first.at(n / 8) for n in range(6)
    ]
    now = visibility(shots[-1], size=SIZE)
    assert (np.abs(visibility(shots[-2], size=SIZE) - now) > 0.3).sum() > 100
    assert (np.abs(live(shots)[0] - now) > 0.3).sum() < 20


def test_columns_that_a_divider_uncovers_are_worked_out_at_once():
    shots, wide = orbit(BOXES, 6), (0.0, 1.0)
    seen, _ = live(shots, [wide, wide, *[(0.0, 0.1)] * 3, wide])
    assert (np.abs(seen - visibility(shots[-1], size=SIZE)) > 0.3).sum() < 10


def test_without_its_flood_the_sweep_keeps_its_layers():
    """A pole stands under a roof's edge, where the light's centre cannot see it."""
    objects = [FLOOR, box((-2.8, 6, -3), (6, 0.05, 8)), box((0, 0, 0), (0.15, 1, 0.15))]
    light = {"direction": (0, -1, 0.5), "angular_diameter_degrees": 12}
    shot = make_shot(objects, light, CAMERA)
    truth = traced_truth(shot, size=SIZE)
    blind, plain = (
        truth.worst_patch(visibility(shot, size=SIZE, **changes))
        for changes in ({"sweep__flood": False}, {"shadow__layers": 1})
    )
    assert blind < 0.5 * plain
    names = [step.name for step in Plan(settings_for(shot, sweep__flood=False)).passes]
    assert not [name for name in names if "flood" in name and "cascade" not in name]


def test_only_a_slab_under_the_whole_scene_and_under_the_eye_is_its_ground():
    slab, prop = box((0, -1, 0), (20, 1, 20)), {"model": "builtin:sphere"}
    ground = make_shot([prop, slab]).scene.ground
    assert ground.high[1] == pytest.approx(0)
    assert ground.is_under(np.array([3, 1, 3]))
    assert not ground.is_under(np.array([3, -2, 3]))
    assert not ground.is_under(np.array([13, 1, 3]))
    assert not make_shot([prop, slab | {"rotation_degrees": 30}]).scene.ground
    assert not make_shot([prop | {"position": (15, 0, 0)}, slab]).scene.ground


def test_a_wide_penumbra_has_no_grain_where_a_lit_wall_meets_the_floor():
    bar, radius = box((0, 4, 0), (0.1, 1e-3, 8)), 4 * np.tan(np.radians(5))
    ramp = box((0, -0.5, 0.5), (8, 2**-0.5, 2**0.5)) | {"rotation_degrees": (-45, 0, 0)}
    light = {"direction": (0, -1, 0), "angular_diameter_degrees": 10}
    shot = make_shot([FLOOR, bar, ramp], light, looking_down(3, 0.45))
    x = (np.arange(320) - 159.5) * 0.005
    expected = 1 - disc_fraction((x + 0.05) / radius) + disc_fraction((x - 0.05) / radius)
    errors = (visibility(shot) - expected)[70:110, np.abs(x) < radius]
    assert np.sqrt((errors**2).mean(axis=1)).max() < 0.008
