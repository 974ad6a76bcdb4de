"""The Studio, users' own techniques, live editing, films and the porting kit."""

import io
import json
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor

import imageio_ffmpeg
import numpy as np
import pytest
import trimesh
from gltf_writer import CARD, CARD_INDICES, leaf_card
from helpers import SMALL, disc_fraction, refusal
from PIL import Image, ImageSequence
from test_docs import example
from test_session import settle

import shadows
from shadows.cli.options import Options
from shadows.formats.request import Request
from shadows.lab.film import Script, storyboard
from shadows.lab.metrics import MEASURES
from shadows.techniques import TECHNIQUES, plugins
from shadows.viewer import lights
from shadows.viewer.captures import Captures
from shadows.viewer.live import Live
from shadows.viewer.session import Session

TINY = {"size": (160, 90), "settings": {"shadow.map_size": 256, "image.samples": 1}}
DOWN = shadows.Camera(position=(0, 1, 0), target=(0, 0, 0), fov_degrees=53.13)  # 1 m of floor
GREY = """#include "shadow/resolve.glsl"
uniform float level = 0.25;  // 0 to 1: what every pixel sees
uniform int Halvings = 0, unused;
uniform vec2 parts = vec2(1.0, 0);
Shadow shadow(Receiver r, ivec2 pixel) {
    return Shadow(level * (parts.x + parts.y) * exp2(-float(Halvings)), false);
}
"""
SEEN = ("--view", "visibility", *SMALL)


def darkest(command, *arguments):
    """On the floor in the foreground."""
    status, _, err = command("render", *arguments, *SEEN, "-o", "seen.npy")
    assert status == 0, err
    return np.load("seen.npy")[-5:].min()


@pytest.mark.parametrize("kind", ["arrays", "lists", "trimesh", "scene", "table"])
def test_a_studio_takes_meshes_where_they_stand(kind):
    roof = CARD * 2 + (-2, 2, 0), CARD_INDICES.reshape(-1, 3)
    item = {
        "arrays": roof,
        "lists": [each.tolist() for each in roof],
        "trimesh": trimesh.Trimesh(*roof),
        "scene": trimesh.Scene(trimesh.Trimesh(*roof)),
        "table": {"model": (CARD, [[0, 1, 2, 3]]), "position": (-2, 2, 0), "scale": 2},
    }[kind]
    sun = shadows.Sun(direction=(0, -1, 0), angular_diameter_degrees=2 * np.degrees(np.arctan(0.2)))
    with shadows.Studio([item, "builtin:floor"], size=(100, 100), camera=DOWN) as studio:
        seen = studio.render(light=sun, view="visibility").mean(axis=0)
    assert seen == pytest.approx(disc_fraction((np.arange(100) - 49.5) / 40), abs=0.03)


def test_a_studio_remembers_its_scene_and_nothing_of_the_last_call(monkeypatch):
    with shadows.Studio("contact", **TINY) as studio:
        first = studio.render()
        monkeypatch.delattr(Request, "load")
        bulbs = [shadows.Point(position=(x, 3, 0)) for x in (-1, 1)]
        assert not np.array_equal(studio.render(light=bulbs, technique="pcss", time=2), first)
        for bad in ({"technique": "pcs"}, {"light": "sun"}, {"settings": {"light.radius": 1}}):
            with pytest.raises(shadows.InputError):
                studio.render(**bad)
        assert np.array_equal(studio.render(), first)
        for shown in (studio, first):
            assert np.array_equal(Image.open(io.BytesIO(shown._repr_png_())), first)
        assert studio.timings(rounds=1)["shadow_ms"] > 0
    with pytest.raises(shadows.InputError, match="closed"):
        studio.render()


def test_a_studios_errors_are_those_of_compare(command, folder):
    rays = ("--set", "raytraced.samples=16", "--rounds", 1)
    command("compare", "contact", *SMALL, *rays, "--techniques", "pcss", "-o", ".")
    row = json.loads((folder / "results.json").read_text())["results"][1]
    with shadows.Studio("contact", **TINY) as studio:
        errors = studio.errors(technique="pcss", settings={"raytraced.samples": 16})
    assert errors == pytest.approx({key: row[key] for key in MEASURES})


def test_a_studio_serves_many_threads_at_once():
    with (
        ThreadPoolExecutor(4) as pool,
        pool.submit(shadows.Studio, "contact", **TINY).result() as studio,
    ):
        names = ["hard", "pcss", "jfa", "hard", "pcss", "jfa"]
        shared = pool.map(lambda name: studio.render(technique=name), names)
        own = pool.map(lambda name: shadows.render("contact", technique=name, **TINY), names)
        assert all(map(np.array_equal, shared, own))


@pytest.mark.parametrize(
    "item",
    [
        3,
        (CARD, [[0, 1, 9]]),
        (CARD[:, :2], [[0, 1, 2]]),
        (CARD * np.nan, [[0, 1, 2]]),
        trimesh.Trimesh(),
    ],
)
def test_a_studio_refuses_what_is_no_mesh(item):
    with pytest.raises(shadows.InputError, match=r"objects\[1\]"):
        shadows.Studio(["builtin:floor", item])


@pytest.fixture
def grey(folder):
    (folder / "Mes shaders é").mkdir()
    (folder / "Mes shaders é/Grey.glsl").write_text(GREY, "utf-8-sig", newline="\r\n")
    return folder / "Mes shaders é/Grey.glsl"


@pytest.mark.parametrize("backend", ["fragment", "compute"])
def test_a_shaders_uniforms_are_settings(command, grey, backend):
    own = "contact", "--technique", grey, "--backend", backend
    assert darkest(command, *own) == pytest.approx(0.25)
    changes = "grey.level=0.8", "grey.halvings=1", "GREY.parts=0.25,0.25"
    assert darkest(command, *own, *(f"--set={each}" for each in changes)) == pytest.approx(0.2)
    assert "grey.level" in command("render", *own, "--set", "grey.level=2", "-o", "x.png")[2]
    assert "grey" not in TECHNIQUES


def test_a_shader_works_in_every_command_and_in_captures(command, folder, grey):
    quick = "contact", *SMALL, "--rounds", 1, "--set", "raytraced.samples=2"
    assert "grey:grey.level=1" in command("bench", *quick, f"--techniques={grey}:grey.level=1")[1]
    assert command("compare", *quick, "--technique", grey, "--vary", "grey.level=0,1")[0] == 0
    assert darkest(command, "report/01-grey-grey-level-0.png") == 0
    assert darkest(command, "report/01-grey-grey-level-0.png", "--set", "grey.level=0.5") == 0.5
    grey.unlink()  # the truth's capture has no need of it
    assert command("render", "report/00-raytraced.png", "-o", "x.png")[0] == 0


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [
        ("exp2", "expp", "Grey.glsl:6: "),
        ("}", "", "Grey.glsl:7: "),
        ("Shadow shadow(", "Shadow shade(", "Grey.glsl: "),
        ("resolve", "resolv", "Grey.glsl:1: there is no shader"),
        ("uniform vec2 parts", "uniform mat2 parts", "Grey.glsl:4: "),
        ("0.25;", "2.5;", "Grey.glsl: level: "),
    ],
)
def test_a_mistake_in_a_shader_names_its_file_and_line(command, grey, good, bad, words):
    grey.write_text(GREY.replace(good, bad))
    assert words in refusal(command, "render", "contact", "--technique", grey, "-o", "x.png")


def test_a_studio_takes_up_an_edited_shader(grey):
    with shadows.Studio("contact", technique=grey, view="visibility", **TINY) as studio:
        assert studio.render()[-1].min() == 0.25
        grey.write_text(GREY.replace("level * ", "3.0 * level * "))
        assert studio.render()[-1].min() == 0.75


def test_python_runs_only_if_the_command_line_names_it(command, folder):
    (folder / "ring.glsl").write_text(example("own-technique.md", "glsl"))
    (folder / "blur.glsl").write_text(example("own-technique.md", "glsl", 1))
    (folder / "gather.glsl").write_text(example("own-technique.md", "glsl", 2))
    code = example("own-technique.md", "python") + "open('ran', 'w').close()\n"
    (folder / "blurred.py").write_text(code)
    assert command("render", "contact", *SMALL, "--technique", "blurred.py", "-o", "a.png")[0] == 0
    (folder / "ran").unlink()
    plugins._load.cache_clear()
    (folder / "scene.toml").write_text('[settings]\nsplit.right = "blurred.py"')
    (folder / "own.toml").write_text('shadow.technique = "blurred.py"')
    for asked in (["a.png"], ["scene.toml"], ["--config", "own.toml"]):
        status, _, err = command("render", *asked, "-o", "b.png")
        assert (status, "--plugin" in err, (folder / "ran").exists()) == (2, True, False)
    assert command("render", "a.png", "--plugin", "blurred.py", "-o", "b.png")[0] == 0
    assert np.array_equal(Image.open("a.png"), Image.open("b.png"))
    for broken, row in ((code + "1 / 0", code.count("\n") + 1), ("\ndef (", 2)):
        (folder / "blurred.py").write_text(broken)
        assert (
            f"blurred.py:{row}: " in command("render", "--technique=blurred.py", "-o", "b.png")[2]
        )


@pytest.fixture
def editing(gpu, folder, grey):
    """A viewer on files of the user's, and a call that saves one and waits for its effect."""
    leaf_card(folder / "leaf.glb", np.full((2, 2), 255))
    scene = 'object = [{model = "builtin:floor"}, {model = "leaf.glb", position = [0, 1, 0]}]\n'
    (folder / "mine.toml").write_text(scene)
    (folder / "own.toml").write_text("shadow.map_size = 64")
    with plugins.offering():
        request = Options(technique=str(grey), config=folder / "own.toml").request("mine.toml")
        session = Session(gpu, *request.load(), request.layers, (64, 36), request)
        live = Live(session)
        live.update()

        def until(condition):
            deadline = time.monotonic() + 60
            while not condition():
                assert time.monotonic() < deadline, session.mistakes
                live.update()
                time.sleep(0.02)
            settle(session)
            return session.main.read_visibility().min()

        yield session, until
        live.release()
        session.release()


def test_the_viewer_takes_up_a_saved_shader_and_outlives_a_mistake(editing, grey):
    session, until = editing
    session.change({"grey.unused": 3})
    grey.write_text(GREY.replace("exp2", "expp"))
    assert until(lambda: session.mistakes) == 0.25
    assert "Grey.glsl:6: " in session.mistakes["shaders"]
    session.change({"grey.level": 0.125})
    assert until(lambda: True) == 0.125
    grey.write_text(GREY.replace("level * ", "gain * level * ").replace("unused", "gain = 4"))
    assert until(lambda: not session.mistakes) == 0.5


def test_the_viewer_takes_up_saved_scenes_models_and_settings(editing, folder):
    session, until = editing
    session.adjust(camera=(camera := session.shot.camera.orbited(10, 0)))
    scene = (folder / "mine.toml").read_text()
    for name, bad, good in (
        ("mine.toml", "[light", scene + "light.intensity = 7"),
        ("own.toml", "fog.densty = 1", "fog.density = 1"),
    ):
        (folder / name).write_text(bad)
        until(lambda: session.mistakes)
        assert name in str(session.mistakes)
        (folder / name).write_text(good)
        until(lambda: not session.mistakes)
    assert (session.shot.light.intensity, session.settings.fog.density) == (7, 1)
    leaf_card(folder / "leaf.glb", np.full((2, 2), 255), alphaMode="OPAQUE")
    until(lambda: not any(b.part.mesh.material.cutoff for b in session.gpu_scene.scene.batches))
    assert session.shot.camera == camera


def test_one_key_saves_the_view_as_a_scene(editing, folder, command):
    session, _ = editing
    lights.add(session, "rect")
    session.adjust(camera=session.shot.camera.zoomed(0.5), time=2.5)
    session.change({"grey.level": 0.6, "sweep.fast.taps": 3})
    settle(session)
    seen, captures = session.main.read_picture(), Captures(session)
    for _ in range(2):
        captures.scene()
    captures.finish()
    first, second = sorted((folder / "captures").iterdir())
    assert tomllib.loads(first.read_text("utf-8"))["time"] == 2.5
    assert np.array_equal(shadows.render(second), seen)


def frames_of(path):
    if path.suffix == ".mp4":
        about, *frames = imageio_ffmpeg.read_frames(str(path))
        return [np.frombuffer(each, "u1").reshape(*about["size"][::-1], 3) for each in frames]
    return [np.array(each.convert("RGB")) for each in ImageSequence.Iterator(Image.open(path))]


@pytest.mark.parametrize("kind", ["png", "webp", "gif", "mp4"])
def test_a_film_holds_the_pictures_of_render(command, folder, kind):
    script = "--seconds", 1.5, "--fps", 2, "--animate", "fog.density=0,0.04"
    script += ("--set=image.history=false",)
    assert command("film", "foliage", *SMALL, *script, "-o", f"f.{kind}")[0] == 0
    frames = frames_of(folder / f"f.{kind}")
    assert len(frames) == 3
    for number, frame in enumerate(frames):
        own = TINY["settings"] | {"fog.density": 0.02 * number, "image.samples": 1}
        still = shadows.render("foliage", size=TINY["size"], time=number / 2, settings=own)
        assert np.abs(frame.astype(int) - still).mean() <= (0 if kind == "png" else 4)


def test_a_film_moves_from_key_to_key():
    shot, settings = Request("contact").open()
    cameras = [
        shadows.Camera(position=(x, 5, z), target=(0, 0, 0)) for x, z in ((0, 9), (9, 0), (0, -9))
    ]
    keys = {"passes": ["3", "7"], "light.angular_diameter_degrees": ["1", "9", "5"]}
    keys |= {"shadow.technique": ["jfa", "pcss"], "light.color": ["[1,0,0]", "[0,0,1]"]}
    shots, each = zip(
        *storyboard((shot, settings), Script(1, 5, cameras=cameras, keys=keys)), strict=True
    )
    assert [len(own.flood.steps) for own in each] == [3, 4, 5, 6, 7]
    assert [own.technique for own in each] == ["jfa"] * 3 + ["pcss"] * 2
    assert [own.light.degrees_across for own in shots] == pytest.approx([1, 5, 9, 7, 5])
    assert shots[2].light.color == pytest.approx((0.5, 0, 0.5))
    for own, camera in zip(shots[::2], cameras, strict=True):
        assert own.camera.position == pytest.approx(camera.position)
    circling = storyboard((shot, settings), Script(1, 4, orbit_degrees=360, still=True))
    assert circling[2][0].camera.position == pytest.approx(shot.camera.orbited(180, 0).position)
    assert {own.time for own, _ in circling} == {0}


def test_captions_take_turns_and_show_values(command, folder):
    common = "film", "contact", *SMALL, "--seconds", 1, "--fps", 2, "--orbit", 9
    command(*common, "--caption", "", "--caption", "{passes} é", "-o", "a.png")
    command(*common, "--caption", "7 é", "-o", "b.png")
    a, b = frames_of(folder / "a.png"), frames_of(folder / "b.png")
    assert np.array_equal(a[1], b[1])
    assert np.array_equal(a[0][:60], b[0][:60]) and not np.array_equal(a[0], b[0])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--seconds 0", "--seconds"),
        ("--fps nan", "--fps"),
        ("--seconds 9999", "10,000"),
        ("--animate fog.density=0,99", "fog.density"),
        ("--animate image.size=8x8,9x9", "one size"),
        ("--animate passes=a", "passes"),
        ("--caption {fog.densty}", "did you mean"),
        ("-o f.avi", ".mp4"),
    ],
)
def test_a_bad_film_leaves_the_old_one(command, folder, arguments, words):
    (folder / "f.gif").write_text("old")
    assert words in refusal(command, "film", "contact", "-o", "f.gif", *arguments.split())
    assert [path.read_text() for path in folder.iterdir()] == ["old"]


def test_render_writes_jpeg(command):
    command("render", "contact", *SMALL, "-o", "x.JPG")
    assert np.abs(np.array(Image.open("x.JPG"), int) - shadows.render("contact", **TINY)).mean() < 2
