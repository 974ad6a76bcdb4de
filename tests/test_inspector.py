"""The pixel inspector against closed forms, and against what the techniques really drew."""

import json

import numpy as np
import pytest
from helpers import FLOOR, box, disc_fraction, looking_down, make_shot, refusal, settings_for
from PIL import Image

from shadows.lab.inspection import State, inspect, inspected_settings
from shadows.pipeline.offline import studio
from shadows.settings import schedule

SIZE, HALF_DEPTH, HEIGHT, DEGREES = (160, 90), 1.125, 8.0, 10
RADIUS = HEIGHT * np.tan(np.radians(DEGREES / 2))
SUN = {"direction": (0, -1, 0), "angular_diameter_degrees": DEGREES}
FIVE_SPOKES = {"spokes": 5, "taps": 14, "density": 100, "layers": 1, "map_scale": 1}
ROOF = box((-4, HEIGHT, 0), (8, 0.01, 16))  # its edge is over x = 0


def inspected(technique, column, objects=(FLOOR, ROOF), sun=SUN, **changes):
    shot = make_shot(list(objects), sun, looking_down(4, HALF_DEPTH))
    settings = settings_for(shot, technique, SIZE, shadow__map_size=512, **changes)
    with studio(shot, inspected_settings(settings)) as (renderer, gpu_scene):
        return inspect(renderer, gpu_scene, shot, (column, 45))


def open_share(light):
    return (light.states == State.OPEN).mean()


@pytest.mark.parametrize("technique", ["jfa-sweep", "jfa", "jfa-eye", "pcss", "smrt"])
def test_the_belief_adds_up_to_the_pixel_and_hides_the_side_that_the_rays_do(technique):
    seen = inspected(technique, 90)
    assert seen.truth == pytest.approx(disc_fraction(10.5 / 40 / RADIUS), abs=0.003)
    assert open_share(seen.believed) == pytest.approx(seen.visibility, abs=0.03)
    true, believed = (
        light.points[light.states != State.OPEN].mean(axis=0)
        for light in (seen.traced, seen.believed)
    )
    assert np.linalg.norm(true) > 0.5
    assert np.linalg.norm(true - believed) < 0.12


@pytest.mark.parametrize(("radius_pixels", "pixels"), [(2.5, 1), (3.5, 9)])
def test_a_pixel_is_shown_its_neighbours_spokes_only_if_they_are_gathered(radius_pixels, pixels):
    degrees = DEGREES * radius_pixels / (40 * RADIUS)
    sun = SUN | {"angular_diameter_degrees": degrees}
    seen = inspected("jfa-sweep", 80, sun=sun, sweep__default=FIVE_SPOKES)
    assert len(seen.believed.points) == pixels * 5 * 31


@pytest.mark.parametrize("technique", ["jfa", "jfa-eye", "jfa-sweep"])
def test_the_jumps_are_the_floods_own_steps_from_the_edge_to_the_point(technique):
    seen = inspected(technique, 100)
    unit = 8 if technique == "jfa-sweep" else 1
    assert np.abs(np.diff(seen.jumps, axis=0)).max(axis=1).tolist() == [
        unit * s for s in seen.steps
    ]
    assert seen.steps
    assert np.abs(seen.jumps[-1] - seen.place).max() <= unit / 2
    x, y = seen.jumps[0].astype(int)
    assert np.ptp(seen.ground[y - unit : y + unit + 1, x - unit : x + unit + 1]) > 0


def test_past_the_cut_off_no_seed_comes():
    seen = inspected("jfa", 100, flood__steps=schedule(2))
    assert (seen.figures()["seed"], seen.visibility) == (None, 1)
    assert seen.truth < 0.95


def test_a_low_caster_under_a_high_one_is_in_a_lower_layer():
    low = box((0, 0.8, -2), (4, 0.01, 4))  # its edge is over z = 0; the camera sees it from below
    shot = make_shot([FLOOR, ROOF, low], SUN, looking_down(0.5, 0.3))
    settings = settings_for(shot, "jfa-sweep", SIZE, shadow__map_size=1024)
    with studio(shot, inspected_settings(settings)) as (renderer, gpu_scene):
        seen = inspect(renderer, gpu_scene, shot, (80, 45))
    shares = np.bincount(seen.believed.states, minlength=5) / len(seen.believed.states)
    assert shares[State.UPPER] == pytest.approx(0.5, abs=0.05)
    assert shares[State.MIDDLE] + shares[State.LOWEST] == pytest.approx(0.23, abs=0.05)
    assert len(set(seen.taps[:, 2])) > 1


def test_a_plug_in_gets_its_taps_and_the_truth(folder, command):
    (folder / "cross.glsl").write_text(
        '#include "shadow/resolve.glsl"\n'
        "float shadow_at(Receiver r, vec2 by) { return is_lit(r, r.position + by); }\n"
        "Shadow shadow(Receiver r, ivec2 pixel) {\n"
        "    return Shadow(0.5 * (shadow_at(r, vec2(9, 0)) + shadow_at(r, vec2(0, 9))), false);\n"
        "}\n"
    )
    small = "cut-off", "--size", "160x90", "--map-size", "256", "--technique", "cross.glsl"
    _, out, _ = command("inspect", *small, "--pixel", "80,70", "-o", "Pixel é.PNG", "--json")
    figures = json.loads(out)
    command("render", *small, "--view", "visibility", "-o", "seen.npy")
    assert figures["visibility"] == np.load("seen.npy")[70, 80]
    assert figures["taps"] == 2 + 1  # every receiver looks for a groove
    assert 0 <= figures["truth"] <= 1
    assert Image.open("Pixel é.PNG").width > 1000


def test_the_sky_has_a_diagram_too(folder, command):
    small = "--size", "160x90", "--map-size", "256", "--technique", "raytraced"
    sky = "--set", "camera.target=0,100,-1", "--set", "raytraced.samples=2"
    _, out, _ = command(
        "inspect", "cut-off", *small, *sky, "--pixel", "0,0", "-o", "a.svg", "--json"
    )
    assert [json.loads(out)[key] for key in ("visibility", "truth", "cascade")] == [1, 1, None]
    assert "no surface is here" in (folder / "a.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--pixel", "160,0", "--json"), "outside the 160x90 picture"),
        (("--pixel", "3;4", "--json"), "write X,Y"),
        (("--pixel", "3,4", "-o", "a.gif"), "unknown ending"),
        (("--pixel", "3,4"), "give -o FILE"),
    ],
)
def test_bad_requests_are_refused(folder, command, arguments, cause):
    small = "--size", "160x90", "--map-size", "256"
    assert cause in refusal(command, "inspect", "cut-off", *small, *arguments)
