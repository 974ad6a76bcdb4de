"""The demo's state, without a window."""

import ctypes
import json
import time

import numpy as np
import pytest
from PIL import Image

import shadows
from shadows.formats.request import Request
from shadows.limits import MAX_LIGHTS
from shadows.pipeline.quality import scaled_steps
from shadows.scene.light import KINDS
from shadows.settings import schedule
from shadows.viewer import lights
from shadows.viewer.captures import Captures
from shadows.viewer.keys import bindings
from shadows.viewer.reach import pane_advice
from shadows.viewer.session import Session
from shadows.viewer.tour import STOPS, Tour

SMALL = {"shadow.map_size": 256, "image.samples": 2}


@pytest.fixture
def session(gpu, folder):
    options = SMALL | {"reference.samples": 9, "raytraced.samples": 16}
    session = Session(gpu, *Request("cut-off").load(), [(options, "test")], (160, 90))
    yield session
    with gpu.context:  # a command in the test leaves none current
        session.release()


def open_and_wait(session, source):
    session.open(source)
    while session.loading:
        time.sleep(0.01)
        session.update(0.01)


def settle(session):
    """Pauses, and runs frames until nothing is left to refine."""
    session.paused = True
    while session.update(0.01):
        time.sleep(0.01)


def press(session, shown, way=1):
    {binding.shown: binding.act for binding in bindings(session, Captures(session), Tour(session))}[
        shown
    ](way)


def live_objects(gpu):
    """What the driver itself says that it holds."""
    counts, newest = {}, gpu.context.texture((1, 1), 1)  # names count up, and textures' fastest
    names = range(1, newest.glo + 30_000)
    newest.release()
    for kind in ("Texture", "Buffer", "Framebuffer", "VertexArray", "Program"):
        address = gpu.context.mglo._context.load(f"glIs{kind}")
        exists = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_uint)(address)
        counts[kind] = sum(map(exists, names))
    return counts


def test_changing_settings_leaks_no_gpu_memory(session):
    keys = {
        binding.shown: binding.act
        for binding in bindings(session, Captures(session), Tour(session))
    }

    def tour():
        for name in ("Up / Down", "K", "R", "T", "G", "V", "M", "X", "I", "O", "J"):
            for way in (1, -1):
                keys[name](way)
                session.update(0.01)
        session.resize((120, 100))
        open_and_wait(session, "foliage")
        session.resize((160, 90))
        open_and_wait(session, "cut-off")
        settle(session)
        return live_objects(session.gpu)

    tour()
    first = tour()
    assert first["Texture"] > 5
    assert tour() == first


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"flood.steps": "4,0"}, "flood.steps[1]"),
        ({"shadow.map_size": 99999}, "driver's limit"),
        ({"xbox.enabled": True, "shadow.map_size": 4096}, "nearest that fits"),
    ],
)
def test_a_refused_change_shows_why_and_keeps_the_last_good_settings(session, changes, words):
    good = session.settings
    session.change(changes)
    session.update(0.01)
    assert session.message.is_error
    assert words in session.message.text
    assert session.settings == good
    session.change({"fog.density": 0.1})
    assert session.settings.fog.density == 0.1


def test_a_bad_file_shows_a_message_and_the_scene_stays(session, folder):
    (folder / "bad.glb").write_bytes(b"glTF")
    open_and_wait(session, folder / "bad.glb")
    assert session.message.is_error
    assert "bad.glb" in session.message.text
    assert session.shot.scene.name == "cut-off"


def test_the_demo_says_when_more_passes_change_nothing(session):
    advice = []
    for passes in (2, 9):
        session.change({"flood.steps": schedule(passes)})
        session.update(0.01)
        advice.append(pane_advice(session.main))
    assert "cut off" in advice[0]
    assert "change nothing" in advice[1]


def test_a_window_frames_wide_penumbra_is_cut_off_only_by_too_few_passes(session, folder):
    (folder / "window.toml").write_text(
        "camera = { position = [1, 2, 3], target = [0, 0, 0] }\n"
        "light = { kind = 'rect', position = [0, 2.6, 0], target = [0, 0, 0], size = [2, 2] }\n"
        "object = [{ model = 'builtin:floor' }, { model = 'builtin:bench' },\n"
        "  { model = 'builtin:box', position = [0.3, 2.45, 0], scale = [0.15, 1, 9] }]\n"
    )
    open_and_wait(session, folder / "window.toml")
    session.change({"shadow.technique": "jfa-sweep", "shadow.map_size": 2048})
    session.update(0.01)
    assert "none is cut off" in pane_advice(session.main)
    assert session.meters.cut_off_in(session.shot) is None
    assert session.meters.widest_where == " in cascade 0"  # which alone holds the beam's penumbra
    session.change({"flood.steps": schedule(2)})
    session.update(0.01)
    assert "in cascade 0, are cut off" in pane_advice(session.main)


def test_a_bulbs_widest_penumbra_is_said_to_be_on_a_face_if_it_is_in_no_cascade(session, folder):
    (folder / "bulb.toml").write_text(
        "camera = { position = [0, 3, 9], target = [0, 1, 0] }\n"
        "light = { kind = 'point', position = [0, 1, 0], radius = 0.1 }\n"
        "object = [{ model = 'builtin:floor' }, { model = 'builtin:box', position = [-1, 0, 0],"
        " scale = [0.1, 0.8, 0.3] }]\n"
    )
    open_and_wait(session, folder / "bulb.toml")
    session.change({"shadow.technique": "jfa-sweep"})
    session.update(0.01)
    assert session.meters.widest_where.startswith(" on face ")


def test_the_advice_is_never_that_of_an_earlier_technique_or_scene(session):
    session.change({"flood.steps": schedule(2)})
    session.update(0.01)
    assert "cut off" in pane_advice(session.main)
    session.change({"shadow.technique": "jfa-sweep", "flood.steps": schedule(1)})
    assert not pane_advice(session.main)
    session.update(0.01)
    assert session.meters.widest_where.startswith(" in cascade ")
    assert f"penumbrae,{session.meters.widest_where}, are" in pane_advice(session.main)
    widest = session.meters.widest_texels
    open_and_wait(session, "deep")
    assert session.meters.widest_texels < widest / 2


def test_the_meter_finds_a_narrow_penumbra_under_a_lamp_indoors(gpu, folder):
    """The wall brings the near plane so close that far wider penumbrae are possible."""
    (folder / "room.toml").write_text(
        """
        object = [
            { model = "builtin:floor" },
            { model = "builtin:box", position = [0, 0, -5], scale = [1, 4, 1] },
            { model = "builtin:box", position = [0, 0.5, 0], scale = [1, 0.001, 1] },
        ]
        light = { kind = "spot", position = [0, 3, 0], target = [0, 0, 0], radius = 0.03 }
        camera = { position = [0.6, 0.3, 0.3], target = [0.6, 0, 0] }
        """
    )
    options = {"shadow.cascades": 1, "shadow.map_size": 1024, "image.samples": 1}
    session = Session(gpu, *Request("room.toml").load(), [(options, "test")], (160, 90))
    settle(session)
    tangent = session.meters.widest_texels * session.meters.widest_place.texel
    session.release()
    assert tangent == pytest.approx(0.03 * (1 / 2.5 - 1 / 3), rel=0.05)


def test_a_draft_stands_in_while_things_move_and_then_the_full_picture_takes_over(session):
    session.update(0.01)
    assert session.main.shown.settings.image.size == (64, 36)
    settle(session)
    expected = shadows.render("cut-off", size=(160, 90), settings=SMALL)
    assert np.array_equal(session.main.shown.read_picture(), expected)
    session.adjust(camera=session.shot.camera.orbited(5, 0))
    session.update(0.01)
    assert session.main.shown is session.main.draft


def test_a_refinement_that_is_cut_short_leaves_nothing_stale(session):
    session.update(0.01)
    time.sleep(0.25)
    for _ in range(3):
        session._sides.refine([session.main], session.gpu_scene, session.shot, 0)  # one pass each
    assert not session.main.is_finished
    session.adjust(lights=(session.shot.light.orbited(9, 0),))
    session.update(0.01)
    session.adjust(lights=(session.shot.scene.file.light,))
    settle(session)
    seen = session.main.shown.read_picture()
    expected = shadows.render("cut-off", size=(160, 90), settings=SMALL)
    assert np.array_equal(seen, expected)


def test_a_gpu_takes_to_drafts_only_once_its_frames_are_slow(gpu):
    session = Session(gpu, *Request("foliage").load(), [({"shadow.map_size": 64}, "")], (64, 36))
    session.is_slow = False  # as it starts on a GPU
    session.change({})
    for seconds, drafts in ((0.01, False), (0.2, True)):
        for _ in range(8):
            session.update(seconds)
        assert bool(session.main.draft) == drafts
    session.release()


def test_a_drafts_flood_reaches_as_far():
    assert scaled_steps(schedule(7), 0.25) == (8, 4, 2, 1, 1)
    assert sum(scaled_steps(schedule(9), 0.375)) == 96
    assert scaled_steps((1,), 0.25) == (1,)


def test_the_pass_keys_drive_both_sides_and_mark_what_changed(session):
    session.change_rival({"shadow.technique": "jfa", "flood.steps": schedule(2)})
    session.update(0.01)
    press(session, "Up / Down", -1)
    assert [len(pane.settings.flood.steps) for pane in session.panes] == [4, 1]
    assert session.message.text.endswith("1")  # the side that shows the cut-off
    lesson, shown = session.lesson, set()
    while session.lesson:
        session.update(0.01)
        shown.add(lesson.shown_pass)
        time.sleep(0.02)
    assert shown == set(range(5))
    assert 0.004 < lesson.touched < 0.3


def test_the_tour_shows_something_new_at_each_stop_and_puts_everything_back(session):
    session.change({"split.enabled": True, "shadow.map_size": 512})
    before, tour, pictures = session.settings, Tour(session), set()
    for _ in STOPS:
        tour.step(1)
        settle(session)
        assert not session.message
        pictures.add((session.main.read_picture().tobytes(), bool(session.inspector)))
        assert not session.inspector or 0 < session.inspector.seen.truth < 1
    assert len(pictures) == len({stop.text for stop in STOPS}) == len(STOPS)
    assert session.settings.xbox.enabled
    tour.step(1)
    assert (session.settings, tour.number) == (before, None)


def test_the_next_scene_comes_back_to_the_users_own(session, folder):
    (folder / "mine.toml").write_text('[[object]]\nmodel = "builtin:box"')
    open_and_wait(session, folder / "mine.toml")
    for way, name in ((1, "showcase"), (-1, "mine")):
        press(session, "N", way)
        while session.loading:
            session.update(0.01)
        assert session.shot.scene.name == name


def test_a_draft_shows_the_tile_borders_of_the_full_picture(session):
    session.resize((1280, 720))
    for name in "XB":
        press(session, name)
    session.update(0.01)
    draft = session.main.shown.read_picture()
    assert draft.shape == (288, 512, 3)
    assert (draft[:, 256] == (255, 140, 0)).all()


def test_the_heat_map_refines_and_judges_both_sides_of_the_split(session):
    session.change({"shadow.technique": "hard"})
    session.change_rival({"shadow.technique": "pcss"})
    session.toggle_heat_map()
    session.update(0.01)
    assert not session.judge.verdicts
    settle(session)
    assert session.judge.progress == 1
    hard, pcss = (session.judge.verdicts[pane] for pane in (session.main, session.rival))
    assert pcss.penumbra_error < hard.penumbra_error


def test_screenshots_never_overwrite_and_render_reproduces_them(session, folder, command):
    session.adjust(camera=session.shot.camera.orbited(20, 5), time=3.0)
    session.adjust(lights=(session.shot.light.orbited(-30, 0),))
    captures = Captures(session)
    captures.screenshot()
    captures.screenshot()
    captures.finish()
    first, second = sorted((folder / "captures").iterdir())
    assert (first.name, second.name) == tuple(f"cut-off-jfa-5-passes-00{n}.png" for n in (1, 2))
    command("render", first, "-o", "again.png")
    assert np.array_equal(Image.open(first), Image.open("again.png"))


def test_a_screenshot_is_at_full_quality_as_seen_and_reopens(session, folder, command):
    session.resize((320, 180))
    session.change({"split.position": 0.25, "split.enabled": True, "viewer.scale": 0.5})
    captures = Captures(session)
    captures.screenshot()
    session.toggle_heat_map()
    captures.screenshot()
    captures.finish()
    split, heat = sorted((folder / "captures").iterdir())
    assert heat.name == "cut-off-jfa-5-passes-vs-pcss-error-001.png"
    left, right = (
        shadows.render("cut-off", technique=name, size=(320, 180), settings=SMALL)
        for name in ("jfa", "pcss")
    )
    saved = np.array(Image.open(split))
    assert np.array_equal(saved[70:, :78], left[70:, :78])
    assert np.array_equal(saved[70:, 82:], right[70:, 82:])
    assert np.abs(saved[8:40, 90:150].astype(int) - right[8:40, 90:150]).max() > 150  # the label
    assert np.array(Image.open(heat))[70:].mean() < 60

    for path in (split, heat):  # the labels lack only the time
        assert command("render", path, "-o", "again.png")[0] == 0
        assert np.array_equal(
            np.array(Image.open(path))[75:], np.array(Image.open("again.png"))[75:]
        )
    with session.gpu.context:
        session.change({"split.enabled": False, "image.heat_map": False})
        open_and_wait(session, heat)
        assert (session.split, bool(session.rival), bool(session.judge)) == (0.25, True, True)


def test_a_screenshot_of_the_finished_picture_draws_nothing_and_keeps_the_label(
    session, folder, monkeypatch
):
    session.resize((320, 180))
    session.change({"split.enabled": True, "split.right": "jfa:2", "split.position": 0.1})
    settle(session)
    assert session.rival.cut_off_in(session.shot)
    shown, captures = session.rival.read_picture().astype(int), Captures(session)
    monkeypatch.setattr("shadows.gpu.draw_list.DrawList.draw", None)
    captures.screenshot()
    captures.finish()
    (path,) = (folder / "captures").iterdir()
    is_covered = (np.array(Image.open(path)) != shown).any(axis=2)[45:, 40:]
    assert 0.02 < is_covered.mean() < 0.3


def test_two_screenshots_of_the_split_are_explained(session, folder, command):
    session.toggle_split()
    captures = Captures(session)
    captures.screenshot()
    press(session, "Up / Down")
    captures.screenshot()
    captures.finish()
    status, out, _ = command("compare", *sorted((folder / "captures").iterdir()), "--rounds", 1)
    assert status == 0
    assert out.count("They differ in") == 1
    assert "They differ in flood.steps" in out


def test_a_failed_save_says_so(session, folder):
    (folder / "captures").touch()
    captures = Captures(session)
    captures.screenshot()
    captures.finish()
    assert session.message.is_error
    assert session.message.text.startswith("Not saved: captures")


def test_one_key_captures_the_view_as_a_whole_comparison(session, folder):
    session.adjust(camera=session.shot.camera.zoomed(0.8))
    session.resize((64, 36))
    captures = Captures(session)
    captures.comparison()
    captures.finish()
    assert not session.message.is_error, session.message.text
    results = json.loads((folder / "captures/cut-off-comparison-001/results.json").read_text())
    assert results["camera"]["position"] == list(session.shot.camera.position)
    assert {"raytraced", "pcss", "smrt", "moments", "jfa", "jfa-sweep"} <= {
        r["label"] for r in results["results"]
    }


@pytest.mark.parametrize("kind", KINDS)
def test_a_light_is_added_dragged_resized_and_removed(session, kind):
    first = session.shot.light
    lights.add(session, kind)
    settle(session)
    assert (lights.picked(session).kind, session.shot.light) == (kind, first)
    x, y = lights.markers(session)[1]
    assert lights.marker_at(session, (x + 0.01, y)) == 1
    lights.drag(session, 0.02, -0.01)
    if kind == "sun":  # its marker keeps to a sphere
        assert lights.markers(session)[1][0] > x + 0.004
    else:
        assert lights.markers(session)[1] == pytest.approx((x + 0.02, y - 0.01))
    before = lights.picked(session).degrees_across
    press(session, "[ / ]", -1)
    assert lights.picked(session).degrees_across == pytest.approx(before - 0.5)
    lights.edit(session, "intensity", -1)
    assert session.message.is_error
    for _ in range(2):  # the last one stays
        press(session, "Delete")
    settle(session)
    assert session.shot.lights == (first,)


def test_the_picked_light_survives_the_limit_and_a_scene_with_fewer(session):
    session.relight([session.shot.light] * MAX_LIGHTS)
    lights.pick(session, 5)
    press(session, "Insert")
    assert "limit" in session.message.text
    open_and_wait(session, "contact")
    settle(session)
    assert (session.shot.scene.name, session.settings.image.light) == ("contact", 0)


def test_the_lights_views_go_round_all_six_faces_of_a_bulb(session):
    open_and_wait(session, "night")
    shown = []
    for _ in range(7):
        press(session, "U")
        shown.append(session.settings.image.cascade)
    assert shown == [0, 1, 2, 3, 4, 5, 0]
