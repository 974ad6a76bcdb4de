"""No command loses a user's file, or gives away where the user keeps it."""

import json
import shutil
import signal
import stat
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, SMALL, refusal, run_with_memory
from PIL import Image, PngImagePlugin

from shadows.files import write_all
from shadows.lab.film_errors import FilmErrors

FAST = (*SMALL, "--technique", "hard")
BRIEF = (*SMALL, "--techniques", "hard", "--rounds", 1, "--set", "raytraced.samples=4")
FLAT = """#include "shadow/resolve.glsl"
Shadow shadow(Receiver r, ivec2 pixel) { return Shadow(0.5, false); }"""


def crate(folder):
    folder.mkdir(parents=True, exist_ok=True)
    faces = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
    (folder / "crate.obj").write_text(f"mtllib crate.mtl\nusemtl wood\n{faces}")
    (folder / "crate.mtl").write_text("newmtl wood\nmap_Kd crate.png\n")
    Image.new("RGB", (2, 2), "orange").save(folder / "crate.png")
    return folder / "crate.obj"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refused_untouched(command, folder, *arguments):
    before, complaint = contents(folder), refusal(command, *arguments)
    assert contents(folder) == before
    return complaint


@pytest.mark.parametrize("name", ["render", "film"])
def test_no_input_is_replaced(command, folder, name):
    crate(folder)
    (folder / "link.png").symlink_to("crate.png")
    command("render", "contact", *FAST, "-o", "shot.png")
    for scene, output in (("crate.obj", "crate.png"), ("crate.obj", "link.png"), ("shot.png",) * 2):
        assert "is an input" in refused_untouched(command, folder, name, scene, "-o", output)


def test_a_report_does_not_delete_the_captures_that_it_compares(command, folder):
    command("compare", "contact", *BRIEF, "-o", "rep")
    pair = "rep/00-raytraced.png", "rep/01-hard.png"
    for inputs in (pair, pair[1:]):
        assert "is an input" in refused_untouched(command, folder, "compare", *inputs, "-o", "rep")


def test_a_read_only_file_stays_and_a_replaced_one_keeps_its_mode(command, folder):
    (shot := folder / "shot.png").write_text("mine")
    shot.chmod(0o444)
    assert "read-only" in refused_untouched(command, folder, "render", *FAST, "-o", shot)
    shot.chmod(0o600)
    assert command("render", "contact", *FAST, "-o", shot)[0] == 0
    assert stat.S_IMODE(shot.stat().st_mode) == 0o600


def test_an_edited_or_foreign_results_file_is_kept_with_all_beside_it(command, folder):
    assert command("compare", "contact", *BRIEF)[0] == command("compare", "contact", *BRIEF)[0] == 0
    results = json.loads((path := folder / "report/results.json").read_text())
    foreign = {"renderer": "mine", "results": []}
    for other in (results | {"time": 9}, foreign):
        path.write_text(json.dumps(other, indent=2))
        assert "results.json" in refused_untouched(command, folder, "compare", "contact", *BRIEF)


@pytest.mark.parametrize("method", ["write_bytes", "replace"])
def test_an_interrupt_leaves_all_of_a_set_of_files_or_none(folder, monkeypatch, method):
    real, calls = getattr(Path, method), []

    def interrupted_once(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(Path, method, interrupted_once)
    files = {folder / name: b"new" for name in "abc"}
    with pytest.raises(KeyboardInterrupt):
        write_all(files)
    assert contents(folder) == (files if method == "replace" else {})


@pytest.mark.parametrize(
    ("number", "while_writing"),
    [(signal.SIGTERM, True), (signal.SIGINT, True), (signal.SIGINT, False)],
)
def test_a_signal_ends_it_cleanly(folder, monkeypatch, number, while_writing):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    film = ["-m", "shadows", "film", "contact", *FAST, "--seconds", "100", "-o", "film.gif"]
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(
        [sys.executable, *film], stderr=subprocess.PIPE, text=True, preexec_fn=heeding
    ) as child:
        maps = Path(f"/proc/{child.pid}/maps")
        while child.poll() is None and not (
            any(contents(folder).values()) if while_writing else "numpy" in maps.read_text()
        ):
            time.sleep(0.05)
        child.send_signal(number)
        assert (child.stderr.read(), child.wait()) == ("Interrupted.\n", 130)
    assert not contents(folder)


def test_a_capture_holds_no_absolute_path_and_no_users_name(command, folder, monkeypatch):
    home = folder / "home/ada-lovelace"
    monkeypatch.setenv("HOME", str(home))
    model = crate(home / "models")
    (home / "flat.glsl").write_text(FLAT)
    settings = f'[settings]\nshadow.technique = "{home}/flat.glsl"\nviewer.captures = "{home}"'
    (folder / "scene.toml").write_text(f'[[object]]\nmodel = "{model}"\n{settings}')
    for scene in ("scene.toml", model):
        assert command("render", scene, *SMALL, "-o", "shared/shot.png")[0] == 0
        record = Image.open("shared/shot.png").info["jfa-shadows"]
        assert "lovelace" not in record and folder.name not in record
        assert command("render", "shared/shot.png", "-o", "again.png")[::2] == (0, "")
        assert np.array_equal(Image.open("again.png"), Image.open("shared/shot.png"))


def test_an_old_capture_finds_its_files_by_their_absolute_paths(command, folder):
    model = crate(folder / "models")
    (folder / "flat.glsl").write_text(FLAT)
    command("render", model, *SMALL, "--technique", "flat.glsl", "-o", "shot.png")
    record = json.loads(Image.open("shot.png").info["jfa-shadows"])
    del record["technique_names"]
    record["folders"].append(str(model.parent))
    record["techniques"].append(str(folder / "flat.glsl"))
    (text := PngImagePlugin.PngInfo()).add_text("jfa-shadows", json.dumps(record))
    Image.open("shot.png").save("old.png", pnginfo=text)
    (folder / "moved").mkdir()
    assert command("render", shutil.move("old.png", "moved"), "-o", "again.png")[0] == 0
    assert np.array_equal(Image.open("again.png"), Image.open("shot.png"))


@pytest.mark.parametrize(
    "setting",
    ["shadow.half_floats=true", "shadow.distance=9", "sweep.flood=false", "light.intensity=1"],
)
def test_the_kit_refuses_a_setting_that_it_lacks(command, folder, setting):
    assert setting.split(".")[0] in refused_untouched(command, folder, "export", "--set", setting)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limit on a file's size")
@pytest.mark.parametrize("name", ["a.mp4", "a.webp", "a.gif", "a.png"])
def test_a_full_disk_leaves_the_old_film(folder, name):
    (folder / name).write_bytes(b"old")
    first = "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    film = "film", "contact", *FAST, "--seconds=1", "--fps=4", "--orbit=90", "-o", folder / name
    done = run_with_memory(1 << 40, *film, first=first)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    assert f"{name}: cannot write it" in done.stderr
    assert contents(folder) == {folder / name: b"old"}


def test_a_film_is_not_replaced_if_its_errors_cannot_be(command, folder, monkeypatch):
    (folder / "f.gif").write_bytes(b"old")
    monkeypatch.setattr(FilmErrors, "files", lambda _, table: {table: b"", folder: b""})
    film = "film", "contact", *FAST, "--seconds=1", "--fps=1", "--set=raytraced.samples=1"
    assert "a folder" in refused_untouched(command, folder, *film, "--errors=e.csv", "-o", "f.gif")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_full_standard_output_is_one_line():
    with Path("/dev/full").open("w") as full:
        run = [sys.executable, ROOT / "app.py", "edram", "--json"]
        done = subprocess.run(run, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        "error: standard output: No space left on device\n",
    )


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's /proc")
@pytest.mark.parametrize("name", ["film", "render", "inspect", "compare", "export"])
def test_a_size_past_the_limit_is_refused_before_it_takes_memory(folder, name):
    scene, output = ["contact"] * (name != "export"), folder / "a.png"
    options = ["--size=16000x16000", "-o", output, *["--pixel=1,1"] * (name == "inspect")]
    first = "shadows.gpu.context.headless()"
    done = run_with_memory(600 << 20, name, *scene, *options, first=first)
    assert (done.returncode, "past the limit" in done.stderr) == (2, True), done.stderr


def test_a_name_that_starts_with_an_underscore_is_in_the_legends(command, folder):
    (folder / "_mine.glsl").write_text(FLAT)
    options = *SMALL, "--techniques=_mine.glsl,hard", "--set=raytraced.samples=4"
    film = "--seconds=1", "--fps=2", "--errors=e.csv", "-o", "f.gif"
    assert command("film", "contact", *options, *film)[0] == 0
    assert command("compare", "contact", *options, "--rounds=1", "-o", "report")[0] == 0
    for plot in (folder / "e.svg", next(folder.glob("report/plot-*.svg"))):
        assert "_mine" in plot.read_text().partition('id="legend_1"')[2]
