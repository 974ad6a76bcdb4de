"""The commands, their bad input, and the Python call."""

import os
import subprocess
import sys

import numpy as np
import pytest
from gltf_writer import leaf_card
from helpers import ROOT, SMALL, refusal
from PIL import Image

import shadows

SCENE = """description = "Café"
[camera]
position = [0, 5, 6]
target = [0, 0, 0]
[light]
kind = "sun"
direction = [0.3, -1, 0.2]
[[object]]
model = "builtin:floor"
[[object]]
model = "Modèles 3D/leaf.glb"
position = [0, 2, 0]
"""


@pytest.fixture
def leaf(folder):
    (folder / "Modèles 3D").mkdir()
    return leaf_card(folder / "Modèles 3D/leaf.glb", np.full((2, 2), 255))


def test_the_command_and_the_python_call_give_the_same_pixels_each_time(command):
    for name in ("a.png", "b.png"):
        assert command("render", "foliage", *SMALL, "--time", 1.5, "-o", name)[0] == 0
    called = shadows.render(
        "foliage", size=(160, 90), time=1.5, settings={"shadow.map_size": 256, "image.samples": 1}
    )
    assert called.shape == (90, 160, 3)
    assert np.array_equal(Image.open("a.png"), called)
    assert np.array_equal(Image.open("b.png"), called)


def test_the_visibility_view_is_exact_floats_with_row_0_at_the_top(command):
    command("render", "contact", *SMALL, "--view", "visibility", "-o", "v.npy")
    command("render", "contact", *SMALL, "--view", "visibility", "-o", "v.png")
    values = np.load("v.npy")
    assert (values.dtype, values.shape, values.min(), values.max()) == ("f4", (90, 160), 0, 1)
    assert np.corrcoef(values.ravel(), np.array(Image.open("v.png"))[..., 0].ravel())[0, 1] > 0.95


def test_passes_steps_set_and_config_mean_the_same(command, folder):
    (folder / "mine.toml").write_text("[flood]\nsteps = [1, 2, 1]")
    ways = ["--passes=3", "--steps=1,2,1", "--set=flood.steps=[1, 2, 1]", "--config=mine.toml"]
    frames = []
    for way in [*ways, "--passes=4"]:
        assert command("render", "cut-off", *SMALL, way, "-o", "x.npy")[0] == 0
        frames.append(np.load("x.npy").tobytes())
    assert frames[0] == frames[1] == frames[2] == frames[3] != frames[4]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--technique pcs", "did you mean 'pcss'"),
        ("--view visibilty", "did you mean 'visibility'"),
        ("--set fog.densty=1", "did you mean 'fog.density'"),
        ("--set fog.density=nan", "fog.density"),
        ("--set fog.density", "section.key=value"),
        ("--steps 4,0,1", "flood.steps[1]"),
        ("--steps 4,-2", "flood.steps[1]"),
        ("--passes 0", "passes"),
        ("--passes 3 --steps 1", "only one"),
        ("--size 0x10", "image.size"),
        ("--size wide", "image.size"),
        ("--size 99999x10", "driver's limit"),
        ("--map-size 99999", "driver's limit"),
        ("--time nan", "time"),
        ("--config absent.toml", "absent.toml"),
        ("--technic jfa", "--technique"),
        ("-o x.tiff", ".png or .npy"),
    ],
)
def test_a_bad_option(command, folder, arguments, words):
    assert words in refusal(command, "render", "contact", "-o", "x.png", *arguments.split())
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [
        ("direction", "directon", "did you mean 'direction'"),
        ("[0.3, -1, 0.2]", "[0, 0, 0]", "light.direction: is zero"),
        ("[0, 2, 0]", "[0, nan, 0]", "object[1].position"),
        ("[0, 2, 0]", "[0, 2]", "object[1].position"),
        ("[0, 5, 6]", "[0, 0, 0]", "camera: position and target"),
        ('"sun"', '"sopt"', "did you mean 'spot'"),
        ("leaf.glb", "gone.glb", "gone.glb: cannot read it"),
        ("builtin:floor", "builtin:flor", "did you mean 'floor'"),
        ("[0, 2, 0]", "[0, 2, 0]\nanimation = 'walk'", "object[1].animation"),
        ("[0, 2, 0]", "[0, 2, 0]\nrow = { count = 999999, step = [1, 0, 0] }", "row.count"),
        ("[0, 2, 0]", "[0, 2, 0]\n[settings]\nfog.densty = 1", "did you mean 'fog.density'"),
        ("[light]", "[light", "line 5"),
    ],
)
def test_a_bad_scene_file(command, folder, leaf, good, bad, words):
    (folder / "mine.toml").write_text(SCENE.replace(good, bad), encoding="utf-8")
    message = refusal(command, "render", "mine.toml", "-o", "x.png")
    assert "mine.toml" in message
    assert words in message


def test_set_reaches_the_light_and_the_camera(command, folder, leaf):
    (folder / "a.toml").write_text(SCENE, encoding="utf-8")
    changed = SCENE.replace("[0.3, -1, 0.2]", "[1, -1, 0]").replace("[0, 5, 6]", "[2, 5, 6]")
    (folder / "b.toml").write_text(changed, encoding="utf-8")
    changes = ("--set", "Light.direction=1,-1,0", "--set", "camera.position=[2, 5, 6]")
    command("render", "a.toml", *SMALL, *changes, "-o", "a.npy")
    command("render", "b.toml", *SMALL, "-o", "b.npy")
    assert np.array_equal(np.load("a.npy"), np.load("b.npy"))
    assert "'direction'" in refusal(
        command, "render", "--set", "light.directon=1,1,1", "-o", "x.png"
    )


def test_an_unknown_scene(command):
    assert "did you mean 'showcase'" in refusal(command, "render", "showcas", "-o", "x.png")


def test_an_unwritable_output(command, folder):
    (folder / "file").touch()
    (folder / "folder.png").mkdir()
    assert "file is not a folder" in refusal(command, "render", "-o", "file/x.png")
    assert "it is a folder" in refusal(command, "render", "-o", "folder.png")


@pytest.mark.parametrize(
    "saved",
    [
        SCENE.encode("utf-8-sig"),
        SCENE.encode("utf-16"),
        SCENE.encode("cp1252"),
        SCENE.replace("\n", "\r\n").encode(),
        SCENE.replace("camera", "Camera").replace("sun", "SUN").replace("leaf", "LEAF").encode(),
        SCENE.replace("/", "\\\\").encode(),
    ],
    ids=["bom", "utf-16", "ansi", "crlf", "case", "backslash"],
)
def test_a_scene_as_windows_editors_save_it(command, folder, leaf, saved):
    (folder / "clean.toml").write_bytes(SCENE.encode())
    (folder / "Ma scène.TOML").write_bytes(saved)
    (folder / "mine.toml").write_bytes("[Fog]\r\nDensity = 0.1\r\n".encode("utf-8-sig"))
    command("render", "clean.toml", *SMALL, "--set", "fog.density=0.1", "-o", "a.npy")
    command("render", "Ma scène.TOML", *SMALL, "--config", "mine.toml", "-o", "b.npy")
    assert np.array_equal(np.load("a.npy"), np.load("b.npy"))


@pytest.mark.parametrize("kind", ["gif", "webp", "png"])
def test_frames_animate_the_light(command, kind):
    command("render", "contact", *SMALL, "--frames", 3, "--turn", 5, "-o", f"turn.{kind}")
    with Image.open(f"turn.{kind}") as image:
        assert image.n_frames == 3


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_for_the_demo(command, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    status, _, err = command("contact")
    assert status == 1
    assert "no display" in err


@pytest.mark.skipif(sys.platform != "linux", reason="it hides the driver as EGL allows")
def test_no_opengl_says_what_to_install(folder):
    no_driver = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}
    render = [sys.executable, ROOT / "app.py", "render", "contact", "-o", "x.png"]
    done = subprocess.run(render, env=no_driver, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "apt install" in done.stderr
