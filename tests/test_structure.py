"""The rules of the architecture, and the names that were released."""

import ast
import json
import shutil
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
from helpers import FLOOR, ROOT, box, make_shot, settings_for

from shadows import InputError
from shadows.gpu import shaders
from shadows.gpu.passes import Format, Pass, Target
from shadows.render.offline import studio
from shadows.render.plan import Plan
from shadows.render.renderer import Renderer
from shadows.settings import VIEWS, Options
from shadows.techniques import TECHNIQUES
from shadows.techniques.technique import Technique, visibility_passes

# What each folder may import.
BELOW = {
    "gpu": set(),
    "scene": set(),
    "settings": set(),
    "techniques": {"gpu", "scene", "settings"},
    "render": {"gpu", "scene", "settings", "techniques", "xbox"},
    "lab": {"gpu", "scene", "settings", "techniques", "xbox", "render"},
    "kit": {"gpu", "scene", "settings", "techniques", "render"},
    "viewer": {"gpu", "scene", "settings", "techniques", "xbox", "render", "lab"},
}


def nodes(folder, kind):
    for path in (ROOT / "shadows" / folder).rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        yield from ((path, node) for node in ast.walk(tree) if isinstance(node, kind))


@pytest.mark.parametrize("folder", BELOW)
def test_imports_run_one_way(folder):
    modules = [node.module for _, node in nodes(folder, ast.ImportFrom)]
    imported = {name.split(".")[1] for name in modules if name.startswith("shadows.")}
    assert imported <= {folder, "errors", "files", "limits", "validation", *BELOW[folder]}


def test_nothing_outside_the_techniques_tests_a_techniques_name():
    for path, comparison in nodes("", ast.Compare):
        written = {node.value for node in ast.walk(comparison) if isinstance(node, ast.Constant)}
        assert not written & TECHNIQUES.keys(), path


@pytest.mark.parametrize("technique", TECHNIQUES)
def test_every_pass_declares_all_that_its_shader_reads(gpu, technique):
    views = VIEWS if technique == "jfa-sweep" else ["shaded"]
    for view in views:
        settings = settings_for(None, technique, shadow__map_size=64, image__view=view)
        with Renderer(gpu, settings) as renderer:
            for step in filter(lambda step: step.shader, renderer.plan.passes):
                samplers = set(renderer.pipeline._bound[step.name][0].kernel.samplers)
                assert samplers - {"tile_mask", "view_mask"} <= step.reads.keys(), step.name


def offer(monkeypatch, passes, **attributes):
    def init(self, settings):
        self.camera_passes = passes(settings)

    monkeypatch.setitem(
        TECHNIQUES, "new", type("New", (Technique,), {"__init__": init, **attributes})
    )


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (Pass("a", (4, 4), (Target("a", Format.SINGLE),), "x", reads={"s": "flod"}), "'flod'"),
        (Pass("a", (4, 4), (Target("visibility", Format.SINGLE),), "x"), "two different targets"),
        (Pass("shade", (4, 4), (Target("a", Format.SINGLE),), "x"), "two passes"),
    ],
)
def test_a_faulty_plan_is_refused_without_opengl(monkeypatch, extra, words):
    offer(monkeypatch, lambda s: [extra, *visibility_passes(s, "techniques/hard.glsl")])
    with pytest.raises(InputError, match=words):
        Plan(settings_for(technique="new"))


@pytest.mark.parametrize(
    ("body", "words"),
    [("oops", r"new\.glsl:4: .*oops"), ("texture(absent, r.position).r", "sampler 'absent'")],
)
def test_a_refused_shader_leaves_the_last_picture_running(tmp_path, monkeypatch, body, words):
    shutil.copytree(ROOT / "shaders", tmp_path / "shaders")
    (tmp_path / "shaders/new.glsl").write_text(
        '#include "shadow/resolve.glsl"\nuniform sampler2D absent;\n'
        f"Shadow shadow(Receiver r, ivec2 pixel) {{\n    return Shadow({body}, false);\n}}"
    )
    monkeypatch.setattr(shaders, "DATA", tmp_path)
    offer(monkeypatch, lambda s: visibility_passes(s, "new.glsl"))
    shot = make_shot([FLOOR, box((0, 0, 0), 2)])
    with studio(shot, settings_for(shot, shadow__map_size=128)) as (renderer, stage):
        renderer.draw(stage, shot)
        before = renderer.read_picture()
        with pytest.raises(InputError, match=words):
            renderer.configure(settings_for(shot, "new", size=(50, 50)))
        renderer.draw(stage, replace(shot, time=1.0))
        assert np.array_equal(renderer.read_picture(), before)


def test_a_technique_brings_its_own_options(monkeypatch):
    class NewOptions(Options):
        section = "new"
        taps: int = 12

    offer(monkeypatch, lambda s: [], options=NewOptions)
    assert settings_for(technique="new").options(NewOptions).taps == 12
    assert settings_for(technique="new", NEW__Taps="5").options(NewOptions).taps == 5
    with pytest.raises(InputError, match=r"new\.taps: input should be a valid integer"):
        settings_for(new__taps="many")


def test_every_released_name_can_still_be_imported():
    released = json.loads((ROOT / "tests/stored/names-1.json").read_text())
    missing = [
        f"{module}.{name}"
        for module, names in released.items()
        for name in names.split()
        if not hasattr(import_module(module), name)
    ]
    assert not missing
