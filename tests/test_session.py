"""The demo's state, without a window."""

import ctypes
import json
import time

import numpy as np
import pytest
from PIL import Image

from shadows.render.request import Request
from shadows.settings import schedule
from shadows.viewer.captures import Captures
from shadows.viewer.keys import bindings
from shadows.viewer.reach import reach_advice
from shadows.viewer.session import Session


@pytest.fixture
def session(gpu, folder):
    options = {"shadow.map_size": 256, "reference.samples": 9, "viewer.scale": 1}
    session = Session(gpu, *Request("cut-off").load(), [(options, "test")], (160, 90))
    yield session
    with gpu.context:  # a command in the test leaves none current
        session.release()


def open_and_wait(session, source):
    session.open(source)
    while session.loading:
        time.sleep(0.01)
        session.update(0.01)


def live_objects(gpu):
    """What the driver itself says that it holds."""
    counts = {}
    for kind in ("Texture", "Buffer", "Framebuffer", "VertexArray", "Program"):
        address = gpu.context.mglo._context.load(f"glIs{kind}")
        exists = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_uint)(address)
        counts[kind] = sum(map(exists, range(1, 30_000)))
    return counts


def test_changing_settings_leaks_no_gpu_memory(session):
    keys = {binding.shown: binding.act for binding in bindings(session, Captures(session))}

    def tour():
        for name in ("Up / Down", "K", "R", "T", "G", "V", "M", "X", "I", "O", "J"):
            for way in (1, -1):
                keys[name](way)
                session.update(0.01)
        session.resize((120, 100))
        open_and_wait(session, "foliage")
        session.resize((160, 90))
        open_and_wait(session, "cut-off")
        return live_objects(session.gpu)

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
        advice.append(reach_advice(session.settings, session.meters.widest_texels))
    assert "cut off" in advice[0]
    assert "change nothing" in advice[1]


def test_the_heat_map_refines_and_judges_both_sides_of_the_split(session):
    session.change({"shadow.technique": "hard"})
    session.change_rival({"shadow.technique": "pcss"})
    session.toggle_heat_map()
    shares = []
    for _ in range(4):
        session.update(0.01)
        shares.append(session.judge.progress)
        time.sleep(0.15)
    assert shares == [1 / 9, 5 / 9, 1, 1]
    hard, pcss = (session.judge.verdicts[pane] for pane in (session.main, session.rival))
    assert pcss.penumbra_error < hard.penumbra_error


def test_screenshots_never_overwrite_and_render_reproduces_them(session, folder, command):
    session.adjust(camera=session.shot.camera.orbited(20, 5), time=3.0)
    session.adjust(light=session.shot.light.orbited(-30, 0))
    captures = Captures(session)
    captures.screenshot()
    captures.screenshot()
    captures.finish()
    first, second = sorted((folder / "captures").iterdir())
    assert (first.name, second.name) == tuple(f"cut-off-jfa-5-passes-00{n}.png" for n in (1, 2))
    command("render", first, "-o", "again.png")
    assert np.array_equal(Image.open(first), Image.open("again.png"))


def test_one_key_captures_the_view_as_a_whole_comparison(session, folder):
    session.adjust(camera=session.shot.camera.zoomed(0.8))
    captures = Captures(session)
    captures.comparison()
    captures.finish()
    assert not session.message.is_error, session.message.text
    results = json.loads((folder / "captures/cut-off-comparison-001/results.json").read_text())
    assert results["camera"]["position"] == list(session.shot.camera.position)
    assert {"reference", "pcss", "jfa", "jfa-sweep"} <= {r["label"] for r in results["results"]}
