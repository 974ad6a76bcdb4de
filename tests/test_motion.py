"""Moving frames: their motion vectors, what their history steadies, and what it must not blur."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from gltf_writer import CARD, Gltf
from helpers import (
    FLOOR,
    ROOT,
    SMALL,
    UNMETERED,
    box,
    make_shot,
    picture,
    refusal,
    settings_for,
    visibility,
)
from PIL import Image
from scipy.ndimage import maximum_filter, minimum_filter
from test_animation import BOTH_SIDES, animate, skinned_ribbon

from shadows.formats.request import Request
from shadows.lab.film_errors import pops
from shadows.lab.metrics import Truth
from shadows.lab.moving_costs import costs_of, moving_costs
from shadows.pipeline import offline
from shadows.pipeline.history import most_change
from shadows.pipeline.offline import studio
from shadows.scene.light import Point, Sun
from shadows.scene.posing import posed_vertices
from shadows.settings import defaults
from shadows.techniques import plugins

SIZE = 240, 135
ROUNDING = 2e-5  # a history has 16 bits
CAMERA = {"position": (2, 3, 4), "target": (0, 0.7, 0)}
WALKER = {"model": "builtin:walker", "animation": "walk", "orbit_radius": 1.2}
WALKER |= {"spin_degrees_per_second": 45}
SUN = {"direction": (0.6, -0.6, 0.3), "angular_diameter_degrees": 4}
BOX, BAR = box((-1, 0, 0), (0.3, 2, 1.5)), box((-1, 2, 0), (0.06, 0.06, 3))
BOXES = make_shot([FLOOR, BOX], SUN, CAMERA)


def frames(shots, technique="auto", view="visibility", **changes):
    settings = settings_for(shots[0], technique, SIZE, image__view=view, **changes)
    return np.array(list(offline.pictures([(s, settings) for s in shots], True, moving=True)))


def truth(shot, **changes):
    scored = picture(shot, "hard", size=SIZE, image__view="scored")[..., 0] / 255
    return Truth(visibility(shot, "raytraced", size=SIZE, **changes), scored)


def morphing_card(path):
    gltf = Gltf(nodes=[{"mesh": 0, "translation": (0, 1, 0)}])
    gltf.mesh(material=BOTH_SIDES)
    moves = gltf.accessor(np.float32(CARD * (0.5, 0, 0) + (2, 1, 0)))
    gltf.document["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": moves}]
    animate(gltf, 0, "weights", [0, 1, 0])
    return gltf.save(path)


def on_screen(shot, batch):
    """The pixels and depths of its triangles' centres, by numpy."""
    centres = posed_vertices(batch, shot.time, np.zeros(3))[0][batch.part.mesh.triangles].mean(1)
    x, y, _, w = shot.clip_from_world(SIZE[0] / SIZE[1]) @ np.insert(centres, 3, 1, axis=1).T
    return np.stack([x / w + 1, y / w + 1], axis=1) * SIZE / 2, w


@pytest.mark.quick
@pytest.mark.parametrize("kind", ["camera", "spin", "skin", "morph", "wind"])
def test_motion_vectors_lead_to_where_numpy_had_the_surface(tmp_path, kind):
    item = {
        "camera": box((0, 0, 0), 1),
        "spin": box((0, 0, 0), 1) | {"spin_degrees_per_second": 60},
        "skin": {"model": str(skinned_ribbon(tmp_path / "skin.glb")), "animation": "bend"},
        "morph": {"model": str(morphing_card(tmp_path / "morph.glb")), "animation": "bend"},
        "wind": box((0, -8, 0), (1, 9, 1)) | {"wind": 4},
    }[kind]
    last = make_shot([item], SUN, CAMERA, time=0.2)
    shot = last.at(0.6 if kind == "wind" else 0.3)
    if kind == "camera":
        shot = replace(shot, camera=shot.camera.orbited(4, 2).moved(0.1, 0, 0.2))
    settings = settings_for(shot, "hard", SIZE, image__view="visibility", shadow__map_size=64)
    with studio(shot, settings, moving=True) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, last)
        assert renderer.advance(gpu_scene, shot)
        motion, depths = map(renderer.executor.read, ("motion", "gbuffer_depth"))
    (now, depth), (then, _) = (on_screen(each, shot.scene.batches[0]) for each in (shot, last))
    x, y = now.astype(int).clip(0, np.subtract(SIZE, 1)).T
    seen = np.abs(depths[y, x, 0] / depth - 1) < 0.01
    assert np.abs(then - now)[seen].max() > 1
    assert motion[y, x, :2][seen] == pytest.approx((then - now)[seen], abs=0.25)


@pytest.mark.quick
@pytest.mark.parametrize("radii", [0.02, 0.1, 0.5])
def test_the_bound_on_change_holds_the_crescent_of_two_discs(radii):
    sun = Sun(direction=(0, -1, 1), angular_diameter_degrees=2)
    half = radii / 2
    crescent = 1 - 2 / np.pi * (np.arccos(half) - half * np.sqrt(1 - half * half))
    assert crescent <= 1.001 * most_change(sun, sun.orbited(0, radii)) < 1.05 * crescent


@pytest.mark.parametrize("tree", ["oak", "birch"])
def test_foliage_does_not_sparkle_under_a_turning_sun(tree):
    trees = {"model": f"builtin:{tree}", "row": {"count": 5, "step": (1, 0, -9)}}
    sun = {"direction": (0.6, -0.8, 0.3), "angular_diameter_degrees": 0.53}
    first = make_shot(
        [FLOOR | {"scale": 9}, trees], sun, {"position": (4, 2, 9), "target": (0, 4, 0)}
    )
    shots = [first.with_lights_turned(0.02 * number) for number in range(6)]
    steady, plain = (
        (np.abs(np.diff(frames(shots, image__history=each), axis=0)) > 0.1).mean()
        for each in (True, False)
    )
    assert steady < min(0.003, plain / 4)


@pytest.mark.parametrize("moving", ["walker", "light"])
def test_a_moving_shadow_is_as_true_as_a_still(moving):
    first = make_shot([FLOOR, WALKER], SUN, CAMERA)
    shots = [
        first.at(number / 30) if moving == "walker" else first.with_lights_turned(1.5 * number)
        for number in range(8)
    ]
    known, seen, still = truth(shots[-1]), frames(shots)[-1], visibility(shots[-1], size=SIZE)
    assert known.penumbra_error(seen) < 1.1 * known.penumbra_error(still)
    assert known.worst_patch(seen) < known.worst_patch(still) + 0.02


@pytest.mark.parametrize("technique", ["jfa-sweep", "pcss", "smrt"])
@pytest.mark.parametrize("caster", [BOX, BAR], ids=["box", "bar"])
def test_history_makes_every_sampled_technique_truer_at_rest(technique, caster):
    shot = make_shot([FLOOR, caster], SUN, CAMERA)
    known, seen = truth(shot, raytraced__samples=1024), frames([shot] * 10, technique)
    assert known.penumbra_error(seen[-1]) < 0.9 * known.penumbra_error(seen[0])


def test_a_penumbra_at_rest_takes_only_a_tenth_of_each_frames_noise():
    """A floor that reaches behind the camera is clipped, and so has the least exact motion."""
    shot = make_shot([FLOOR, BAR], SUN, CAMERA)
    settings = settings_for(shot, size=(960, 540), image__view="visibility")
    with studio(shot, settings, moving=True) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, shot)
        last = renderer.read_fractions()
        assert renderer.advance(gpu_scene, shot, live=True)
        new, now = renderer.executor.read("visibility")[::-1, :, 0], renderer.read_fractions()
    is_noisy = np.abs(new - last) > 100 * ROUNDING
    taken = (now - last)[is_noisy] / (new - last)[is_noisy]
    assert np.quantile(taken, (0.2, 0.8)) == pytest.approx(0.1, abs=0.01)  # the rest are clamped


def test_a_walkers_shadow_leaves_no_trail_in_the_shaded_picture():
    first = make_shot([FLOOR, WALKER], SUN, CAMERA)
    shots = [first.at(number / 30) for number in range(8)]
    was, now = (visibility(each, size=SIZE) for each in (shots[-4], shots[-1]))
    left = (was < 0.3) & (now == 1)
    wrong = np.abs(frames(shots, view="shaded")[-1].astype(int) - picture(shots[-1], size=SIZE))
    assert left.sum() > 30
    assert np.median(wrong[left]) <= 3


def test_nor_in_the_viewers_which_is_blended_with_the_last():
    first = make_shot([FLOOR, WALKER], SUN, CAMERA)
    shots = [first.at(number / 30) for number in range(12)]
    with studio(first, settings_for(first, size=SIZE), moving=True) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, first)
        assert all(renderer.advance(gpu_scene, shot, live=True) for shot in shots[1:])
        wrong = np.abs(renderer.read_picture().astype(int) - picture(shots[-1], size=SIZE))
    was, now = (visibility(each, size=SIZE) for each in (shots[-6], shots[-1]))
    left = (was < 0.3) & (minimum_filter(now, 3) == 1)  # an edge differs by its jitter
    assert left.sum() > 30
    assert np.median(wrong[left]) <= 3


@pytest.mark.parametrize("mover", ["camera", "lamp"])
def test_a_bulb_that_slides_over_the_floor_stays_bright_and_leaves_no_ghost(mover):
    """The floor is striped, as the clamp to the new colours would hide a ghost on a plain one."""
    stripes = [box((x / 6, 0, 0), (0.08, 0.01, 20)) | {"color": (0, 0, 0)} for x in range(-20, 20)]
    own = {"size": SIZE, "shadow__map_size": 64, "fog__density": 0, **UNMETERED}

    def live_and_still(intensity):
        bulb = Point(position=(0, 1.5, 1.5), radius=0.04, range=0.5, intensity=intensity)
        last = make_shot([FLOOR, *stripes], SUN, {"position": (0, 3, 5), "target": (0, 0, -2)})
        last = last.lit_by([last.light, bulb])
        first, *rest = (
            replace(last, camera=last.camera.moved(shift, 0, 0))
            if mover == "camera"
            else last.with_light(1, bulb.model_copy(update={"position": (shift, 1.5, 1.5)}))
            for shift in np.linspace(-1.2, 0, 7)
        )
        with studio(last, settings_for(last, "hard", **own), True) as (renderer, gpu_scene):
            renderer.draw(gpu_scene, first)
            assert all(renderer.advance(gpu_scene, shot, live=True) for shot in rest)
            return np.int16([renderer.read_picture(), picture(last, "hard", **own)])

    live, still = np.abs(live_and_still(1) - live_and_still(0.001)).max(axis=-1)
    assert (live > 200).sum() >= 0.7 * (still > 200).sum() > 4
    assert live[maximum_filter(still, 7) == 0].max() <= 10  # a ghost would be over 100


@pytest.mark.parametrize("degrees", [-2.5, 1])
def test_a_post_leaves_none_of_its_colour_behind_in_an_orbit(degrees):
    """On a plain floor the clamp to the new colours would hide a ghost, so it is striped."""
    stripes = [box((0, 0, z / 2), (12, 0.002, 0.25)) | {"color": (0.1,) * 3} for z in range(-8, 3)]

    def live_and_still(grey):
        post = box((0, 0, 2.5), (0.15, 3, 0.15)) | {"color": (grey,) * 3}
        camera = {"position": (0, 2.5, 5), "target": (0, 0, 0)}
        last = make_shot([FLOOR, *stripes, post], SUN, camera)
        first, *rest = (
            replace(last, camera=last.camera.orbited(degrees * number, 0))
            for number in range(-7, 1)
        )
        changes = {"size": SIZE, "shadow__map_size": 64, **UNMETERED}
        with studio(last, settings_for(last, "hard", **changes), True) as (renderer, gpu_scene):
            renderer.draw(gpu_scene, first)
            assert all(renderer.advance(gpu_scene, shot, live=True) for shot in rest)
            return np.int16([renderer.read_picture(), picture(last, "hard", **changes)])

    live, still = np.abs(live_and_still(1) - live_and_still(0)).max(axis=-1)
    away = maximum_filter(still, 7) == 0
    assert 0.8 < away.mean() < 0.98
    assert live[away].max() <= 2


@pytest.mark.quick
def test_a_cut_shows_at_once():
    for other in (
        replace(BOXES, camera=BOXES.camera.orbited(70, 0)),
        BOXES.lit_by([BOXES.light.model_copy(update={"intensity": 9})]),
    ):
        seen = frames([BOXES, BOXES, other], "pcss", shadow__map_size=256)[-1]
        still = visibility(other, "pcss", size=SIZE, shadow__map_size=256)
        assert np.abs(seen - still).max() < ROUNDING


@pytest.mark.quick
def test_a_change_of_passes_shows_at_once_and_xbox_mode_has_no_history():
    few, many = (
        settings_for(BOXES, "jfa", SIZE, image__view="visibility", flood__steps=steps)
        for steps in ((1,), (1, 8, 4, 2, 1))
    )
    *_, seen = offline.pictures([(BOXES, few), (BOXES, few), (BOXES, many)], True, moving=True)
    assert np.abs(seen - next(offline.pictures([(BOXES, many)], True))).max() < ROUNDING
    first, second = frames([BOXES, BOXES], "pcss", xbox__enabled=True, shadow__map_size=256)
    assert np.array_equal(first, second)


@pytest.mark.quick
def test_a_still_after_motion_is_the_still_of_its_shot():
    settings = settings_for(BOXES, size=(96, 54), shadow__map_size=256, image__samples=7)
    with studio(BOXES, settings, moving=True) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, BOXES.with_lights_turned(2))
        renderer.advance(gpu_scene, BOXES.with_lights_turned(1), live=True)
        renderer.complete(gpu_scene, BOXES)
        assert np.array_equal(renderer.read_picture(), *offline.pictures([(BOXES, settings)], True))


@pytest.mark.quick
def test_a_still_and_a_film_have_whole_thin_lines():
    """The wire is a third of a pixel wide, so one sample misses it in most rows."""
    wire = box((0, -3, 0), (0.012, 6, 0.012)) | {"rotation_degrees": (0, 0, 2), "color": (0, 0, 0)}
    shot = make_shot([wire], SUN, {"position": (0, 0, 7), "target": (0, 0, 0)})
    one, many = (
        np.ptp(picture(shot, "hard", size=SIZE, **changes)[..., 1], axis=1) > 8
        for changes in ({"image__samples": 1}, {"image__samples": defaults().image.samples})
    )
    assert one.mean() < 0.6
    assert many.all()
    turning = [replace(shot, camera=shot.camera.orbited(3 * number, 0)) for number in range(6)]
    last = frames(turning, "hard", "shaded", image__samples=defaults().image.samples)[-1]
    assert (np.ptp(last[..., 1], axis=1) > 8).all()


@pytest.mark.parametrize("technique", ["hard", "jfa-sweep"])
def test_redrawing_a_patch_round_the_movers_gives_the_whole_draws_map(technique):
    first = make_shot([FLOOR, box((-2, 0, 0), 1.5), WALKER], SUN, CAMERA)
    settings = settings_for(first, technique, SIZE, image__view="visibility")
    with studio(first, settings) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, first)
        renderer.draw(gpu_scene, first.at(0.7))
        assert np.array_equal(
            renderer.read_visibility(), visibility(first.at(0.7), technique, size=SIZE)
        )


@pytest.mark.parametrize(("scene", "calls", "waits"), [("showcase", 300, 1), ("night", 700, 3)])
def test_a_moving_frame_makes_few_calls_and_never_waits_for_its_own_work(scene, calls, waits):
    shot, _ = Request(scene).open()
    with offline.on_the_gpu(shot) as gpu_scene:
        costs = moving_costs(
            gpu_scene, shot, settings_for(shot, size=(64, 36), shadow__map_size=128), 1
        )
    assert 100 < costs["gl_calls"] <= calls
    assert (costs["waits"], costs["stalls"]) == (waits, 0)


def test_reading_a_buffer_is_a_wait_and_a_stall_if_it_was_just_filled(gpu):
    texture, buffer = gpu.context.texture((1, 1), 4), gpu.context.buffer(reserve=4)
    assert costs_of(buffer.read) == {"gl_calls": 1, "waits": 1, "stalls": 0}
    fresh = costs_of(lambda: (texture.read_into(buffer), buffer.read()))
    assert fresh == {"gl_calls": 2, "waits": 1, "stalls": 1}
    spent = [buffer.ctx.buffer(reserve=4)]
    spent[0].release()
    assert costs_of(spent.clear)["gl_calls"] == 0


def test_a_plug_in_gathers_its_taps_over_frames():
    patient = str(ROOT / "tests/stored/techniques/patient.py")
    shots = [replace(BOXES, camera=BOXES.camera.orbited(number, 0)) for number in range(10)]
    with plugins.offering():
        first, *_, last = frames(shots, plugins.named(patient), shadow__map_size=256)
    greys = [((each > 0.1) & (each < 0.9)).mean() for each in (first, last)]
    assert greys[1] > 0.01 + greys[0]
    assert np.abs(last - visibility(shots[-1], "hard", size=SIZE)).mean() < 0.03


@pytest.mark.quick
def test_a_pop_is_twice_as_large_as_both_its_neighbours():
    marked = pops([None, 0.01, 0.03, 0.01, 0.019, 0.01, 0.05, 0.05, 0.01])
    assert np.flatnonzero(marked).tolist() == [2]


def test_a_film_shows_set_ups_side_by_side_and_writes_their_errors(command, folder):
    film = "film", "contact", *SMALL, "--seconds=1", "--fps=3", "--orbit=3", "-o", "f.png"
    four = "--techniques=jfa-sweep,hard,pcss:no-history,raytraced"
    assert command(*film, four, "--set=raytraced.samples=32", "--errors=e.csv")[0] == 0
    assert Image.open("f.png").size == (320, 180)
    rows = list(csv.DictReader((folder / "e.csv").read_text("utf-8-sig").splitlines()))
    last = {row["setup"]: float(row["penumbra_error"]) for row in rows if row["frame"] == "2"}
    assert last.keys() == {"jfa-sweep", "hard", "pcss:no-history"}
    assert last["hard"] > 2 * last["jfa-sweep"]
    assert "<svg" in (folder / "e.svg").read_text()
    assert "at most 4" in refusal(command, *film, f"{four},pcf")
    assert ".csv" in refusal(command, *film, "--errors=e.txt")
