"""Inputs that are easy to get wrong in silence."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from helpers import FLOOR, SMALL, box, looking_down, make_shot, refusal, scored, visibility

import shadows
from shadows.gpu.draw_list import DrawList

TINY = {"size": (32, 18), "view": "visibility"}
DOWN = shadows.Camera(**looking_down(2, 1))
BRIEF = (*SMALL, "--rounds", 1, "--set", "raytraced.samples=8")
PYTHON = """
from shadows.gpu.passes import Pass
from shadows.techniques.technique import VISIBILITY, Technique

class Own(Technique):
    def __init__(self, settings):
        self.camera_passes = {}
"""


def shader(path, value="0.5", before=""):
    Path(path).parent.mkdir(exist_ok=True)
    body = f"Shadow shadow(Receiver r, ivec2 pixel) {{ return Shadow({value}, false); }}"
    Path(path).write_text(f'#include "shadow/resolve.glsl"\n{before}\n{body}')
    return str(path)


def rows(folder="report"):
    return json.loads(Path(folder, "results.json").read_text())["results"]


def with_one_stem(folder, value):
    return shader(f"{folder}/flat.glsl", "level", f"uniform float level = {value};")


def with_one_include(folder, value):
    path = shader(f"{folder}/from_{folder}.glsl", "LEVEL", '#include "level.glsl"')
    Path(folder, "level.glsl").write_text(f"const float LEVEL = {value};")
    return path


def with_one_pass(folder, value):
    Path(folder).mkdir()
    Path(folder, "fill.glsl").write_text(f"vec4 kernel(ivec2 pixel) {{ return vec4({value}); }}")
    passes = '[Pass("fill", settings.surface_size, (VISIBILITY,), "fill.glsl")]'
    Path(folder, "own.py").write_text(PYTHON.format(passes))
    return f"{folder}/own.py"


@pytest.mark.parametrize("write", [with_one_stem, with_one_include, with_one_pass])
def test_techniques_with_files_of_one_name_stay_apart(command, write):
    paths = {0.2: write("a", 0.2), 0.8: write("b", 0.8)}
    with shadows.Studio("builtin:floor", camera=DOWN, technique=paths[0.2], **TINY) as studio:
        for value in (0.2, 0.8, 0.2):
            assert studio.render(technique=paths[value]) == pytest.approx(value)

    Path("open.toml").write_text('[[object]]\nmodel = "builtin:floor"')
    assert command("compare", "open.toml", *BRIEF, "--techniques", ",".join(paths.values()))[0] == 0
    _, *judged = rows()
    assert [row["rmse"] for row in judged] == pytest.approx([0.8, 0.2])
    assert len({row["label"] for row in judged}) == 2

    trusted = [f"--plugin={path}" for path in paths.values() if path.endswith(".py")]
    captures = [f"report/{row['image']}" for row in judged[::-1]]
    assert command("compare", *captures, *trusted[::-1], "--rounds", 1, "-o", "again")[0] == 0
    assert [row["rmse"] for row in rows("again")[1:]] == pytest.approx([0.2, 0.8])


@pytest.mark.parametrize("name", ["_ring", "copy", "json", "technique", "one, two/ring"])
def test_a_technique_may_have_any_name(command, name):
    path = shader(f"{name}.glsl", "level", "uniform float level = 0.5;")
    chosen = {"technique": path, "settings": {f"{Path(name).name}.level": 0.25}}
    assert shadows.render("builtin:floor", camera=DOWN, **chosen, **TINY) == pytest.approx(0.25)
    assert command("bench", "contact", *BRIEF, "--techniques", f"hard,{path}")[0] == 0


@pytest.mark.parametrize("passes", ["None", "[]", "[1]"])
def test_passes_that_are_no_passes_are_refused(command, passes):
    Path("own.py").write_text(PYTHON.format(passes))
    complaint = refusal(command, "render", "contact", "--technique", "own.py", "-o", "a.png")
    assert "own.py: camera_passes: " in complaint


@pytest.mark.parametrize(
    "choice", [{"passes": 2.5}, {"time": "noon"}, {"settings": "fog.density=0"}]
)
def test_a_keyword_of_the_wrong_type_is_named(choice):
    with pytest.raises(shadows.InputError, match=f"Studio: {next(iter(choice))}: "):
        shadows.render("builtin:box", **choice)


@pytest.mark.parametrize("scale", [np.float32(2), np.int64(2), "2", np.full(3, 2.0)])
def test_any_kind_of_number_serves(scale):
    def seen(scale, time):
        return shadows.render([FLOOR, box((0, 0, 0), scale)], time=time, technique="hard", **TINY)

    assert np.array_equal(seen(scale, "1"), seen(2, 1))


@pytest.mark.parametrize("elevation", [0.18, 0.03])
def test_no_shadow_at_all_scores_badly_under_a_low_sun(folder, elevation):
    sun, objects = shadows.Sun(direction=(1, -elevation, 0)), [FLOOR, box((-3, 0, 0), (1, 2, 1))]
    with shadows.Studio(objects, light=sun, camera=DOWN, size=(160, 90)) as studio:
        errors = studio.errors(technique=shader("white.glsl", "1.0"))
        assert errors["rmse"] > 0.5 and errors["ssim"] < 0.7
        assert studio.errors()["rmse"] < 0.03


def test_every_light_is_scored(folder):
    """Only the second light's shadow falls in view."""
    lights = [shadows.Sun(direction=(x, -1, 0)) for x in (-1, 1)]
    objects = [FLOOR, box((-3, 3, 0), (5, 0.1, 5))]
    errors = shadows.Studio(objects, light=lights, camera=DOWN, size=(160, 90)).errors(
        technique=shader("white.glsl", "1.0")
    )
    assert [each["rmse"] for each in errors["lights"]] == pytest.approx([0, 1])
    assert errors["rmse"] == pytest.approx(0.5**0.5)


def test_scenes_of_one_name_are_labelled_apart(command):
    for version in ("v1", "v2"):
        Path(version).mkdir()
        Path(version, "scene.toml").write_text('[[object]]\nmodel = "builtin:box"')
    command("compare", "v1/scene.toml", "v2/scene.toml", *BRIEF, "--techniques", "hard")
    assert [row["title"] for row in rows()[1::2]] == ["v1/scene.toml: hard", "v2/scene.toml: hard"]


@pytest.mark.parametrize("technique", ["jfa-sweep", "raytraced"])
def test_what_is_seen_does_not_depend_on_how_far_the_target_is(technique):
    near, far, close = (
        visibility(make_shot([FLOOR, box((0, 0, 0), 1)], {}, camera), technique, size=(160, 90))
        for metres in (6, 1e5, 1e-4)
        for camera in [{"position": (0, 1.7, 6), "target": (0, 1.7, 6 - metres)}]
    )
    assert (near < 0.5).mean() > 0.01
    assert np.abs(far - near).mean() < 1e-5 and np.abs(close - near).mean() < 1e-5


@pytest.mark.parametrize("tilt", [0, 10])
def test_the_truth_does_not_shift_on_a_vast_floor(tilt):
    def traced(scale):
        floor = FLOOR | {"scale": scale, "rotation_degrees": (tilt, 0, 0)}
        sun = {"direction": (1, -1, 0), "angular_diameter_degrees": 0}
        shot = make_shot([floor, box((-3, 2, 0), (2, 0.01, 4))], sun, looking_down(1, 0.5))
        return visibility(shot, "raytraced", size=(200, 200))

    assert traced(5000).mean() == pytest.approx(traced(1).mean(), abs=0.005)  # 5 mm


def inside_out(mesh):
    mesh.invert()
    return mesh


@pytest.mark.parametrize("technique", ["jfa-sweep", "jfa", "raytraced"])
@pytest.mark.parametrize("joined", [False, True])
def test_an_outline_shell_does_not_shade_its_model(folder, technique, joined):
    ball, shell = trimesh.creation.icosphere(2), inside_out(trimesh.creation.icosphere(2, 1.05))
    for mesh in (ball, shell):
        mesh.visual = trimesh.visual.TextureVisuals(material=trimesh.visual.material.PBRMaterial())
    trimesh.Scene([ball + shell] if joined else [ball, shell]).export("toon.glb")
    shot = make_shot([{"model": "toon.glb"}], {"direction": (0, -1, 0)}, looking_down(5, 0.4))
    assert visibility(shot, technique, size=(32, 32)).min() > 0.95


@pytest.mark.parametrize("technique", ["jfa-sweep", "raytraced"])
def test_an_inside_out_room_stays_dark_and_a_one_sided_wall_casts(folder, technique):
    room, table = inside_out(trimesh.creation.box((4, 3, 4))), trimesh.creation.box((2, 1, 2))
    trimesh.Scene([room, table.apply_translation((0, -1, 0))]).export("room.glb")
    wall = FLOOR | {"position": (0, 3, 0), "rotation_degrees": (180, 0, 0)}
    for objects in ([{"model": "room.glb"}], [FLOOR, wall]):
        for height in (1, 9):  # from within, and through the back of the ceiling
            shot = make_shot(objects, {"direction": (0.1, -1, 0)}, looking_down(height, 0.5))
            assert scored(shot, size=(32, 32)).all()
            assert visibility(shot, technique, size=(32, 32)).max() == 0


@pytest.mark.parametrize("technique", ["jfa-sweep", "jfa", "raytraced"])
def test_an_object_that_casts_no_shadow_is_still_seen_and_shaded(technique):
    ghost = box((0, 1, 0), (9, 0.1, 9)) | {"casts_shadow": False}
    objects, sun = [FLOOR, ghost, box((5, 6, 0), (10, 0.1, 9))], {"direction": (0, -1, 0)}
    for height in (0.5, 3):  # under the ghost, and over it
        seen = visibility(
            make_shot(objects, sun, looking_down(height, 1)), technique, size=(32, 32)
        )
        assert seen[:, :12].min() == 1 and seen[:, 20:].max() == 0


def test_the_ray_tracers_limit_is_refused_before_anything_is_drawn(command, monkeypatch):
    Path("many.toml").write_text(
        '[[object]]\nmodel = "builtin:sphere"\nrow = {count = 20000, step = [1, 0, 0]}'
    )
    monkeypatch.setattr(DrawList, "draw", None)
    for arguments in (("render", "--technique", "raytraced", "-o", "a.png"), ("compare",)):
        status, _, complaint = command(*arguments, "many.toml", *SMALL)
        assert status == 1 and "past the ray tracer's limit" in complaint


@pytest.mark.parametrize(
    ("module", "arguments"),
    [
        ("imgui_bundle", ["view"]),
        ("embreex.rtcore_scene", ["render", "--technique", "raytraced", "-o", "a.png"]),
    ],
)
def test_a_missing_wheel_costs_one_feature_and_one_line(command, monkeypatch, module, arguments):
    monkeypatch.setitem(sys.modules, module, None)
    status, _, complaint = command(*arguments, "contact", *SMALL)
    assert status == 1 and complaint.count("\n") == 1 and "needs the package" in complaint
    assert (
        command(
            "compare",
            "contact",
            *BRIEF,
            "--techniques",
            "hard",
            "--set",
            "lab.truth=reference",
            "--set",
            "reference.samples=2",
        )[0]
        == 0
    )
