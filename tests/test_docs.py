"""The manual names all that users can type, and its examples run."""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import textwrap
import tomllib
from unittest.mock import Mock

import numpy as np
import pytest
from helpers import ROOT, SMALL

import shadows
from shadows.builtin import RECIPES
from shadows.formats.models.gltf import EXTENSIONS
from shadows.formats.scenes import builtin_scenes
from shadows.gpu import shaders
from shadows.scene import description
from shadows.scene.camera import Camera
from shadows.scene.light import KINDS
from shadows.settings import VIEWS, defaults, flatten
from shadows.techniques import TECHNIQUES
from shadows.viewer.controls import MOUSE_HELP
from shadows.viewer.keys import bindings

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def unnamed(name, words):
    return [word for word in words if f"`{word}`" not in page(name)]


def example(name, language, number=0):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[number]


def test_every_setting_is_listed():
    text = (ROOT / "config.toml").read_text(encoding="utf-8")
    assert flatten(tomllib.loads(text)).keys() == flatten(defaults().model_dump()).keys()
    commented = runpy.run_path(ROOT / "docs/scripts/settings.py")["commented"]
    assert commented(text) == text, "run `make settings`"


def test_every_scene_key_and_model_is_listed():
    tables = (Camera, *KINDS.values(), description.Sky, description.Object, description.Scatter)
    keys = [key for table in tables for key in table.model_fields]
    assert not unnamed("scenes.md", [*keys, *RECIPES, *builtin_scenes(), *EXTENSIONS])


def test_every_control_and_view_is_listed():
    keys = [(f"`{key.shown}`", key.help) for key in bindings(Mock(), Mock(), Mock())]
    for shown, help in [*keys, *MOUSE_HELP]:
        assert f"| {shown} | {help} |" in page("controls.md")
    assert not unnamed("controls.md", VIEWS)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")
    ):
        target = path.parent / file if file else path
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles
            ]


def test_the_example_scene_renders(command, folder):
    (folder / "walk.toml").write_text(example("scenes.md", "toml"))
    assert command("render", "walk.toml", *SMALL, "-o", "walk.png")[0] == 0


def test_the_walk_through_ends_in_a_verdict(command, folder):
    (folder / "captures").mkdir()
    scene = textwrap.dedent(example("choosing.md", "toml")).replace("level.glb", "builtin:rotunda")
    (folder / "captures/level.toml").write_text(scene)
    words = shlex.split(example("choosing.md", "sh").replace("*", "level"))[1:]
    assert command(*words, *SMALL, "--rounds=1", "--set=raytraced.samples=16")[0] == 0
    assert json.loads((folder / "report/results.json").read_text())["verdict"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The wheel, installed away from the clone."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=ROOT,
        check=True,
    )
    install = ["pip", "install", "-q", "--no-deps", "--no-index", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", *install, *folder.glob("*.whl")], check=True)
    return folder / "site"


@pytest.mark.parametrize(
    ("name", "made"),
    [
        ("python.md", ["error.png"]),
        ("own-technique.md", ["ring.png", "report/index.html", "blurred.png"]),
        ("film.md", ["orbit.webp", "passes.gif", "size.mp4", "flight.png"]),
        ("porting-kit.md", ["kit/sweep.frag", "results/sun.pgm"]),
    ],
)
def test_a_page_of_the_workbench_runs_from_the_wheel(site, folder, name, made):
    """Its code is saved under the name that the text gives it. Pictures are smaller and fewer."""

    def run(*words):
        env = os.environ | {"PYTHONPATH": str(site), "MPLBACKEND": "agg"}
        done = subprocess.run([sys.executable, *words], env=env, capture_output=True, text=True)
        assert done.returncode == 0, (words, done.stderr)
        return done.stdout

    assert run("-c", "import shadows; print(shadows.files.DATA)").startswith(str(site))
    for file, code in re.findall(r"`(\w+\.\w+)`:\n\n```\w+\n(.*?)```", page(name), re.DOTALL):
        (folder / file).write_text(code)
    for code in re.findall(r"```python\n(import .*?)```", page(name), re.DOTALL):
        run("-c", code.replace("(640, 360)", "(128, 72)"))
    quick = {"film": ["--fps=1"], "compare": ["--rounds=1", "--set=raytraced.samples=4"]}
    for line in "".join(re.findall(r"```sh\n(.*?)```", page(name), re.DOTALL)).splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "python":
            run(*words)
        elif "-o" in words:  # the others open the window
            run(site / "bin/jfa-shadows", *words, *SMALL, *quick.get(words[0], []))
    assert all((folder / each).is_file() for each in made)


@pytest.mark.parametrize("backend", ["fragment", "compute"])
def test_a_technique_that_is_built_in_casts_a_soft_shadow(tmp_path, monkeypatch, backend):
    stored = ROOT / "tests/stored/techniques"
    shutil.copytree(ROOT / "shaders", tmp_path / "shaders")
    shutil.copy(stored / "ring.glsl", tmp_path / "shaders/techniques")
    monkeypatch.setattr(shaders, "DATA", tmp_path)
    names, settings = runpy.run_path(stored / "ring.py"), {"image.backend": backend}
    monkeypatch.setitem(TECHNIQUES, "ring", names["Ring"])
    ring, hard = (
        shadows.render(
            "contact", technique=name, view="visibility", size=(320, 180), settings=settings
        )
        for name in ("ring", "hard")
    )
    assert ring.mean() == pytest.approx(hard.mean(), abs=0.005)
    assert np.abs(ring - 0.5).mean() < np.abs(hard - 0.5).mean()
