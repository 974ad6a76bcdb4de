"""A PNG carries all that is needed to draw it again."""

import json
import shutil

import numpy as np
import pytest
from gltf_writer import leaf_card
from helpers import ROOT, SMALL, refusal
from PIL import Image

from shadows.formats.capture import read_capture
from shadows.settings import flatten, layered
from shadows.settings.migration import migrated

pytestmark = pytest.mark.quick

RETIRED = {
    **dict.fromkeys(("flood.whole_cells", "shadow.creases", "pcf.capped", "pcss.pyramid"), "false"),
    "shadow.least_taps": "4",
    "sweep.crowding": "0",
}


def test_render_reproduces_a_capture(command):
    options = ["--technique", "jfa", "--passes", 4, "--time", 2, "--set", "fog.density=0.05"]
    command("render", "foliage", *SMALL, *options, "--xbox", "-o", "shot.png")
    command("render", "shot.png", "-o", "again.png")
    command("render", "shot.png", "--time", 3, "-o", "other.png")
    shot, again, other = (Image.open(f"{name}.png") for name in ("shot", "again", "other"))
    assert np.array_equal(shot, again)
    assert shot.info == again.info
    assert not np.array_equal(shot, other)


@pytest.mark.parametrize("moved", ["project", "project/shots/shot.png"])
def test_a_capture_finds_its_models_after_a_move(command, folder, moved):
    (folder / "project").mkdir()
    leaf_card(folder / "project/leaf.glb", np.full((2, 2), 255))
    command("render", "project/leaf.glb", *SMALL, "-o", "project/shots/shot.png")
    (folder / "far/away").mkdir(parents=True)
    shutil.move(moved, "far/away")
    (capture,) = folder.rglob("shot.png")
    assert command("render", capture, "-o", "again.png")[0] == 0
    assert np.array_equal(Image.open(capture), Image.open("again.png"))


@pytest.mark.parametrize("name", ["format-1.png", "format-1-showcase.png"])
def test_a_stored_capture_of_format_1_opens_whole(command, folder, name):
    stored = ROOT / "tests/stored" / name
    assert command("render", stored, "-o", "again.png")[0] == 0
    old, new = (json.loads(Image.open(path).info["jfa-shadows"]) for path in (stored, "again.png"))
    for part in ("camera", "light", "settings"):
        assert migrated(old[part]).items() <= flatten(new[part]).items()
    for was, now in zip(old["scene"]["object"], new["scene"]["object"], strict=True):
        assert was.items() <= now.items()
    assert (old["format"], new["format"], new["settings"]["shadow"]["fit"]) == (1, 2, "scene")


def test_a_capture_of_format_1_can_take_todays_cascades(command, folder):
    stored = ROOT / "tests/stored/format-1-showcase.png"
    command("render", stored, "-o", "old.png")
    command("render", stored, "--set", "shadow.fit=receivers", "-o", "new.png")
    assert np.abs(np.array(Image.open("new.png"), int) - Image.open("old.png")).mean() > 0.5


def test_a_png_that_is_no_capture(command, folder):
    Image.new("RGB", (4, 4)).save("plain.png")
    (folder / "cut.png").write_bytes((ROOT / "tests/stored/format-1.png").read_bytes()[:6000])
    for name, words in (("plain.png", "not a capture"), ("cut.png", "cut off")):
        status, _, err = command("render", name, "-o", "x.png")
        assert status == 2
        assert f"{name}: " in err
        assert words in err


def test_a_stored_capture_of_format_2_opens_whole(command, folder):
    stored = ROOT / "tests/stored/format-2.png"
    assert command("render", stored, "-o", "again.png")[0] == 0
    old, new = (json.loads(Image.open(path).info["jfa-shadows"]) for path in (stored, "again.png"))
    was, now = flatten(old["settings"]), flatten(new["settings"])
    assert {key for key in was if was[key] != now.get(key)} == set(RETIRED)
    assert (old["camera"], old["light"], old["time"]) == (new["camera"], new["light"], new["time"])


@pytest.mark.parametrize("name", ["format-1", "format-1-showcase", "format-2"])
def test_a_stored_capture_keeps_its_shadows(command, name):
    """`then` is its visibility in the release that wrote it, and `now` the corrected one."""
    stored = ROOT / "tests/stored" / name
    assert command("render", f"{stored}.png", "--set=image.view=visibility", "-o", "v.npy")[0] == 0
    seen, known = np.load("v.npy"), np.load(f"{stored}.visibility.npz")
    assert 255 * np.abs(seen - known["now"]).mean() < 0.3
    traced = "--technique=raytraced", "--set=raytraced.samples=64", "--set=image.view=visibility"
    assert command("render", f"{stored}.png", *traced, "-o", "truth.npy")[0] == 0
    new_error, old_error = np.abs([seen, known["then"]] - np.load("truth.npy"))
    assert ((np.abs(seen - known["then"]) > 0.1) & (new_error > old_error)).mean() < 0.02


def test_an_old_capture_with_the_fast_preset_keeps_its_layers_and_its_map_size():
    stored = read_capture(ROOT / "tests/stored/format-2.png").own_settings()
    settings = layered([(stored, "capture"), ({"sweep.preset": "fast"}, "test")])
    assert settings.map_size == stored["shadow.map_size"]
    assert settings.section("sweep").budget.layers == 2


def test_scene_and_settings_files_with_retired_settings_open(command, folder):
    lines = [f"{key.upper()} = {value}" for key, value in RETIRED.items()]
    lines += ['split.right = "pcss:pcss.pyramid=false:16/32"', "split.enabled = true"]
    (folder / "own.toml").write_text("\n".join(lines))
    (folder / "old.toml").write_text("\n".join(["[settings]", *lines]))
    for arguments in (["old.toml"], ["contact", "--config", "own.toml"]):
        assert command("render", *arguments, *SMALL, "-o", "x.png")[0] == 0
        split = flatten(read_capture(folder / "x.png").record.settings)
        assert (split["split.enabled"], split["split.right"]) == (True, "pcss:16/32")
    assert "pcf.capped" in refusal(command, "render", "--set", "pcf.capped=true", "-o", "x.png")
