"""What people come for: toggling passes, saving the picture, and comparing."""

import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from helpers import SMALL, refusal, visibility
from PIL import Image

import shadows
from shadows.cli import terminal
from shadows.formats.capture import read_capture
from shadows.formats.scenes import load_scene
from shadows.lab import comparison
from shadows.settings import schedule


def test_each_pass_from_four_to_eight_is_plain_to_see_on_the_showcase():
    shot = load_scene("showcase").shot()
    seen = [visibility(shot, "jfa", flood__steps=schedule(count)) for count in range(4, 9)]
    assert min((np.abs(a - b) > 0.05).mean() for a, b in pairwise(seen)) > 0.01


def test_a_technique_may_be_any_set_up(command):
    command("render", "contact", *SMALL, "--technique", "JFA:5:scene", "-o", "a.png")
    capture = read_capture(Path("a.png"))
    spelt_out = {"shadow.fit": "scene", "shadow.map_size": 256, "image.samples": 1}
    by_keys = shadows.render(
        "contact", technique="jfa", passes=5, size=(160, 90), settings=spelt_out
    )
    by_name = shadows.render(
        "contact", technique="jfa:5:scene:shadow.map_size=256:image.samples=1", size=(160, 90)
    )
    assert np.array_equal(capture.pixels, by_keys)
    assert np.array_equal(by_name, by_keys)
    assert "sceen" in refusal(command, "render", "--technique", "jfa:sceen", "-o", "b.png")


def test_two_captures_and_their_difference_are_shown_before_the_truth(command, folder, monkeypatch):
    for passes in (3, 7):
        command("render", "cut-off", *SMALL, "--passes", passes, "-o", f"{passes}.png")
    judge, early = comparison._judge, []

    def looking(*arguments, **keywords):
        early.extend(np.array(Image.open(path), int) for path in folder.glob("r/first-look*"))
        return judge(*arguments, **keywords)

    monkeypatch.setattr(comparison, "_judge", looking)
    assert command("compare", "3.png", "7.png", "--rounds=1", "-o", "r")[0] == 0
    first, second, apart = np.hsplit(early[0][-90:], 3)
    assert np.array_equal(first, Image.open("3.png"))
    assert np.array_equal(apart, np.minimum(4 * np.abs(first - second), 255))
    assert not list(folder.glob("r/first-look*"))
    assert len(json.loads((folder / "r/results.json").read_text())["results"]) == 3


def test_long_work_tells_a_log_how_far_it_is(capsys, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(terminal, "monotonic", lambda: clock[0])
    with terminal.progress_bar() as progress:
        for clock[0] in range(1, 41):
            progress("Tracing", clock[0] / 40)
    assert capsys.readouterr().err.splitlines() == ["16 s: Tracing, 40%", "32 s: Tracing, 80%"]


def test_the_help_loads_no_heavy_library():
    code = "import sys, shadows.cli; shadows.cli.run(['--help']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "compare" in done.stdout
    assert not {"scipy.sparse", "scipy.spatial", "matplotlib", "trimesh"} & set(done.stdout.split())
