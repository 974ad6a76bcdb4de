"""The console's precision by itself, and the least time that its passes could take."""

import json

import numpy as np
import pytest
from helpers import FLOOR, box, looking_down, make_shot, scored, visibility

from shadows.formats.scenes import load_scene

HALVES = {"shadow__half_floats": True}
PLAIN = {"shadow__fit": "scene", "shadow__map_size": 1024, "size": (240, 135)}


def test_halves_alone_give_the_shadows_of_xbox_mode():
    shot = load_scene("deep").shot()
    alone, console, floats = (
        visibility(shot, "jfa", **PLAIN, **mode) for mode in (HALVES, {"xbox__enabled": True}, {})
    )
    assert np.abs(alone - console).mean() < 0.05 * np.abs(floats - console).mean()


@pytest.mark.parametrize("technique", ["jfa", "pcss", "hard"])
def test_no_bias_gives_acne_and_one_step_loses_a_low_casters_shadow(technique):
    shot = load_scene("deep").shot()
    floats, acne, cured = (
        visibility(shot, technique, **PLAIN, **mode)[scored(shot, **PLAIN)]
        for mode in ({}, HALVES | {"shadow__half_bias": 0}, HALVES)
    )
    lit, dark = floats > 0.999, floats < 0.001
    assert (acne[lit] < 0.5).mean() > 0.05
    assert (cured[lit] < 0.5).mean() < 0.001
    assert (cured[dark] > 0.5).sum() > 20


def test_in_a_small_scene_halves_keep_every_shadow():
    shot = make_shot([FLOOR, box((0, 0, 0), 1)], camera=looking_down(8, 3))
    floats, halves = (visibility(shot, **PLAIN, **mode) for mode in ({}, HALVES))
    assert floats.min() == 0
    assert np.abs(floats - halves).mean() < 0.002


def test_the_inspector_shows_what_a_half_has_lost(command):
    shot = load_scene("deep").shot()
    lost = visibility(shot, "jfa", **PLAIN, **HALVES) - visibility(shot, "jfa", **PLAIN)
    ys, xs = np.nonzero((lost > 0.99) & scored(shot, **PLAIN))
    pixel = f"{xs[len(xs) // 2]},{ys[len(ys) // 2]}"
    options = "--size=240x135", "--map-size=1024", "--set=shadow.fit=scene", "--json"
    options += "--set=shadow.half_floats=true", "--pixel", pixel, "-o", "why.png"
    seen = json.loads(command("inspect", "deep", *options)[1])
    depths = seen["depths"]
    assert (seen["visibility"], seen["truth"] < 0.5) == (1, True)
    assert 0 < depths["own"] - depths["nearest"] < depths["bias"] + depths["step"]
    assert abs(depths["stored"] - depths["nearest"]) <= depths["step"]
    assert 1 / 2048 <= depths["step"] / depths["own"] <= 1 / 1024  # a half has 11 bits


def test_a_flood_pass_takes_the_console_as_long_as_its_nine_reads(command):
    passes = json.loads(command("edram", "--json")[1])["passes"]
    floods = [each["estimated_least_ms"] for each in passes if each["name"].startswith("flood")]
    assert floods == pytest.approx([1e3 * 9 * 2048**2 / 8e9] * 7, abs=0.01)
