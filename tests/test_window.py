"""The real window, under Xvfb."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from helpers import ROOT
from PIL import Image, ImageGrab

from shadows.formats.capture import read_capture
from shadows.formats.request import Request
from shadows.viewer.keys import bindings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Xvfb and xdotool are Linux's")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


@contextmanager
def running(*command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def xdotool(*words):
    done = subprocess.run(
        ["xdotool", *map(str, words)], capture_output=True, check=True, timeout=90
    )
    return done.stdout.decode().strip()


@contextmanager
def window_of(monkeypatch, *arguments):
    with running("Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24") as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        options = "--size", "800x450", "--set", "raytraced.samples=4", "--set=image.samples=1"
        with running(sys.executable, *arguments, *options) as demo:
            assert "software renderer" in demo.stdout.readline()
            demo.window = xdotool("search", "--sync", "--name", "jfa-shadows")
            xdotool("windowmove", demo.window, 0, 0, "windowfocus", "--sync", demo.window)
            wait_for(lambda: screen().std() > 20)
            yield demo


def state():
    """What watched_viewer.py last wrote in the test's folder."""
    return json.loads(Path("state.json").read_text())


def screen(size=(800, 450)):
    return np.array(ImageGrab.grab((0, 0, *size), xdisplay=os.environ["DISPLAY"]))


def shows(capture):
    """Whether the window shows this very picture, right of the panel and above the message."""
    height, width, _ = capture.pixels.shape
    wrong = np.abs(screen((width, height)) - capture.pixels.astype(int))
    return capture.pixels.std() > 20 and wrong[: height // 2, max(width // 2, 400) :].max() <= 1


def screenshot(demo, folder):
    xdotool("key", "p")
    return read_capture(folder / demo.stdout.readline().removeprefix("Saved ").strip())


def test_the_opening_shows_what_a_pass_does(folder, monkeypatch):
    def amber(part):
        return (np.abs(screen()[part].astype(int) - (255, 194, 71)).sum(axis=2) < 60).mean()

    with window_of(monkeypatch, ROOT / "app.py") as demo:
        wait_for(lambda: screen()[100:300, 399:401].min() > 200)  # the divider
        wait_for(lambda: amber(np.s_[330:410, 440:]) > 0.001)  # the label of the cut-off
        assert amber(np.s_[330:370, 400:430]) == 0
        xdotool("key", "Up")
        wait_for(lambda: amber(np.s_[330:370, 400:430]) > 0.01)  # the hatching
        saved = screenshot(demo, folder)
        assert saved.path.name == "showcase-jfa-sweep-8-passes-vs-jfa-5-passes-001.png"
        assert saved.pixels.shape == (450, 800, 3)
        assert saved.record.settings["shadow.map_size"] == 2048
        xdotool("key", "i")
        wait_for(lambda: screen()[100:350, 399:401].min() < 200)


def test_mouse_and_screenshots(folder, monkeypatch, command):
    with window_of(monkeypatch, ROOT / "app.py", "cut-off", "--map-size", "512") as demo:
        first = screenshot(demo, folder)
        command("render", first.path, "-o", "again.png")
        assert np.abs(first.pixels.astype(int) - Image.open("again.png")).max() <= 1
        # Once still, the window shows that very picture, under the panel.
        wait_for(lambda: shows(first))
        assert np.abs(screen() - first.pixels.astype(int))[:200, 20:300].max() > 150

        for button in (1, 3):
            xdotool(
                "mousemove", 600, 200, "mousedown", button, "mousemove", 640, 210, "mouseup", button
            )
        for width, height in ((520, 300), (1000, 600)):
            xdotool("windowsize", "--sync", demo.window, width, height)
            while (resized := screenshot(demo, folder)).pixels.shape != (height, width, 3):
                pass  # the key came before the new size
            wait_for(lambda resized=resized: shows(resized))
        moved = resized.record
        assert moved.camera != first.record.camera
        assert moved.light != first.record.light

        xdotool("key", "F2")
        assert Request(demo.stdout.readline()[6:].strip()).load()[0].camera == moved.camera

        # Closing the window lets a screenshot finish, and ends a comparison.
        xdotool("key", "c")
        wait_for(lambda: children(demo))
        (child,) = children(demo)
        xdotool("key", "p", "Escape")
        assert demo.wait(timeout=90) == 0
        assert "Saved" in demo.stdout.read()
        assert not Path(f"/proc/{child}").exists()


def children(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [child for path in lists for child in path.read_text().split()]


# Keys as xdotool names them; what the window's state must then hold; and the help's row.
PRESSES = [
    ("Up", "passes", 6, "Up / Down"),
    ("Down", "passes", 5, ""),
    ("KP_Add", "passes", 6, ""),
    ("KP_Subtract", "passes", 5, ""),
    ("plus", "passes", 6, ""),
    ("minus", "passes", 5, ""),
    ("k", "flood.steps", [8, 4, 2, 1], "K"),
    ("r", "flood.rule", "nearest", "R"),
    ("F3", "shadow.layers", 1, "F3"),
    ("F5", "look.bounce", False, "F5"),
    ("F6", "shadow.half_floats", True, "F6"),
    ("F7", "shadow.half_bias", 0, "F7"),
    ("F7 F6", "shadow.half_floats", False, ""),
    ("ctrl+r f", "fog.density", 0.013, "F"),
    ("l", "flood.rule", "nearest", "L"),  # so Ctrl+R was not R
    ("shift+l shift+l", "leaves.threshold", 0.4, ""),
    ("bracketright", "light", 15.9, "[ / ]"),
    ("bracketleft bracketleft", "light", 14.9, ""),
    ("Home", "light", 15.4, "Home"),
    ("y", "shows_markers", True, "Y"),
    ("Insert", "image.light", 1, "Insert"),
    ("Delete", "lights", 1, "Delete"),
    ("j", "technique", "jfa-sweep", "J"),
    ("g", "sweep.preset", "best", "G"),
    ("u", "image.view", "light-depth", "U"),
    ("u", "image.cascade", 1, ""),
    ("comma", "flood.show_pass", 3, ", / ."),
    ("period", "flood.show_pass", 4, ""),
    ("v v v v v v", "image.view", "shaded", "V"),
    ("t t t", "technique", "pcss", "T"),
    ("m", "shadow.map_size", 256, "M"),
    ("x", "xbox.enabled", True, "X"),
    ("b", "xbox.show_tiles", True, "B"),
    ("i", "panes", 2, "I"),
    ("z", "magnifying", True, "Z"),
    ("o", "judged", True, "O"),
    ("o space", "paused", True, "Space"),
    ("Tab", "shows_panel", False, "Tab"),
    ("h", "shows_help", True, "H"),
    ("Return", "image.view", "light-depth", "Enter"),
    ("Return", "image.view", "seeds", ""),
    ("Escape", "panes", 2, "Escape"),
    ("n", "scene", "deep", "N"),
    ("super+n F4", "message", "This turns", "F4"),
    ("h", "scene", "deep", ""),  # so Super+N was not N
]


def test_every_key_has_its_effect(folder, monkeypatch):
    rows = {binding.shown for binding in bindings(Mock(), Mock(), Mock())}
    assert {row for *_, row in PRESSES} == rows - {"P", "C", "F2"} | {""}  # those are pressed above

    with window_of(monkeypatch, ROOT / "tests/watched_viewer.py", "cut-off", "--map-size", "128"):
        xdotool("mousemove", 700, 300, "click", 1)
        wait_for(lambda: state()["inspected"] == [700, 300])
        wait_for(lambda: state()["inspector"][1] - state()["inspector"][0] > 400)  # its diagram
        wait_for(lambda: state()["panel"][1] < state()["inspector"][0])
        xdotool("key", "Escape")
        wait_for(lambda: state()["inspected"] is None)
        for keys, name, value, _ in PRESSES:
            xdotool("key", *keys.split())
            wait_for(lambda name=name, value=value: state()[name] == value)
            assert state()["contrast"] > 3, keys
        for key, axis, sign in zip(
            "wsdaeq", (2, 2, 0, 0, 1, 1), (-1, 1, 1, -1, 1, -1), strict=True
        ):
            start = state()["position"][axis]
            xdotool("keydown", key)
            wait_for(
                lambda a=axis, s=sign, start=start: s * (state()["position"][a] - start) > 0.01
            )
            xdotool("keyup", key)
        wait_for(lambda: screen()[:300, 400:].std(axis=(0, 1)).min() > 3)


def test_it_stops_flying_without_the_focus_and_rests_while_hidden(folder, monkeypatch):
    path = folder / "state.json"

    def position():
        return json.loads(path.read_text())["position"]

    def is_steady(measure):
        before = measure()
        time.sleep(1)
        return measure() == before

    with window_of(monkeypatch, ROOT / "tests/watched_viewer.py", "cut-off", "--map-size", "128"):
        window, start = xdotool("search", "--name", "jfa-shadows").strip(), position()
        xdotool("windowfocus", "--sync", window)
        xdotool("keydown", "w")
        wait_for(lambda: position() != start)
        xdotool("windowunmap", window)  # it never hears of the key's release
        wait_for(lambda: is_steady(lambda: path.stat().st_mtime_ns))
        xdotool("keyup", "w")
        hidden = path.stat().st_mtime_ns
        xdotool("windowmap", window)
        wait_for(lambda: path.stat().st_mtime_ns != hidden)
        wait_for(lambda: is_steady(position))
        wait_for(lambda: screen()[:300, 400:].std(axis=(0, 1)).min() > 3)


def test_a_message_and_the_inspector_keep_clear_of_the_tour(folder, monkeypatch):
    with window_of(monkeypatch, ROOT / "tests/watched_viewer.py", "cut-off", "--map-size", "128"):
        xdotool("key", "Return", "n")  # the next scene tells of itself in a long line
        wait_for(lambda: state()["scene"] == "deep" and state()["tour"])
        wait_for(lambda: 250 < state()["news"][1] < state()["tour"][0])
        xdotool("key", *["Return"] * 6)  # to the stop that opens the inspector
        wait_for(lambda: state()["inspected"])
        for y, (upper, lower) in ((190, ("tour", "inspector")), (300, ("inspector", "tour"))):
            xdotool("mousemove", 340, y, "click", 1)
            wait_for(lambda y=y: (seen := state()["inspected"]) and abs(seen[1] - y) <= 1)
            wait_for(lambda a=upper, b=lower: 0 < state()[a][2] < state()[a][3] < state()[b][2])
