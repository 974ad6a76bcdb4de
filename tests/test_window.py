"""The real window, under Xvfb."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from helpers import ROOT
from PIL import Image, ImageGrab

from shadows.render.capture import read_capture


def wait_for(condition):
    deadline = time.monotonic() + 90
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


@pytest.fixture
def demo(folder, monkeypatch):
    with running("Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24") as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        options = "--size", "800x450", "--set", "viewer.scale=0.5"
        with running(sys.executable, ROOT / "app.py", "cut-off", *options) as demo:
            assert "software renderer" in demo.stdout.readline()
            window = xdotool("search", "--sync", "--name", "jfa-shadows")
            xdotool("windowmove", window, 0, 0, "windowfocus", "--sync", window)
            wait_for(lambda: screen().std() > 20)
            demo.window = window
            yield demo


def screen():
    return np.array(ImageGrab.grab((0, 0, 800, 450), xdisplay=os.environ["DISPLAY"]))


def screenshot(demo, folder):
    xdotool("key", "p")
    return read_capture(folder / demo.stdout.readline().removeprefix("Saved ").strip())


def test_keys_mouse_and_screenshots(demo, folder, command):
    few = screenshot(demo, folder)
    xdotool("key", "Up", "Up")
    more = screenshot(demo, folder)
    count = len(few.record.settings["flood"]["steps"])
    assert more.path.name == f"cut-off-jfa-{count + 2}-passes-001.png"
    assert (few.pixels != more.pixels).mean() > 0.01

    # The screenshot is the picture without the panel, and `render` draws it again.
    command("render", more.path, "-o", "again.png")
    assert np.abs(more.pixels.astype(int) - Image.open("again.png")).max() <= 1
    shown = np.array(Image.fromarray(more.pixels).resize((800, 450)), int)
    assert np.abs(screen() - shown)[:300, 400:].mean() < 3
    assert np.abs(screen() - shown)[:300, 20:300].mean() > 30

    for button in (1, 3):
        xdotool(
            "mousemove", 600, 200, "mousedown", button, "mousemove", 640, 210, "mouseup", button
        )
    xdotool("windowsize", "--sync", demo.window, 1000, 600)
    wait_for(lambda: screenshot(demo, folder).pixels.shape == (300, 500, 3))  # at half scale
    moved = screenshot(demo, folder).record
    assert moved.camera != few.record.camera
    assert moved.light != few.record.light

    xdotool("key", "h", "x", "b", "i", "z", "o")  # every overlay at once
    assert screenshot(demo, folder).record.settings["xbox"]["enabled"]
    xdotool("key", "Escape")
    assert demo.wait(timeout=90) == 0
