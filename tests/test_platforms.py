"""What stands in for other drivers and systems."""

import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import ROOT, SMALL, refusal, run_with_memory, settings_for

import shadows
from shadows.formats.request import Request
from shadows.gpu import context
from shadows.gpu.context import Gpu
from shadows.gpu.shaders import assemble
from shadows.lab import self_test
from shadows.pipeline.offline import studio
from shadows.settings import VIEWS
from shadows.techniques import TECHNIQUES
from shadows.viewer.session import Session

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's Mesa or its /proc")
MACOS = {
    "MESA_GL_VERSION_OVERRIDE": "4.1FC",
    "MESA_GLSL_VERSION_OVERRIDE": "410",
    "MESA_DEBUG": "1",
}
STAGES = {"vertex": "vert", "fragment": "frag", "compute": "comp"}
UNDER_41 = """
from shadows.gpu.context import Gpu, headless
from shadows.formats.request import Request
from shadows.viewer.session import Session

gpu = headless()
assert gpu.context.version_code == 410
Gpu.check_memory = lambda self: None  # it would swallow the errors
small = {"shadow.map_size": 64, "reference.samples": 2, "raytraced.samples": 2}
session = Session(gpu, *Request("night").load(), [(small, "")], (48, 27))
for key, values in {
    "shadow.technique": ["pcss", "moments", "reference", "jfa"],
    "xbox.enabled": [True, False],
    "shadow.map_size": [96],
    "image.view": ["flood", "visibility"],
    "split.enabled": [True, False],
}.items():
    for value in values:
        session.change({key: value})
        session.update(0.01)
        assert not session.message.is_error, session.message
        assert gpu.context.error == "GL_NO_ERROR", (key, value)
session.release()
assert gpu.context.error == "GL_NO_ERROR"
"""


@ON_LINUX
def test_opengl_41_raises_no_error():
    done = subprocess.run(
        [sys.executable, "-c", UNDER_41],
        cwd=ROOT,
        env=os.environ | MACOS,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")


def undefined_in_conditions(text):
    """Apple's compiler refuses these, as GLSL says that it must. Mesa and glslang do not."""
    defined, missing = set(), set()
    for keyword, rest in re.findall(r"(?m)^\s*#\s*(define|if|elif)\s+([^/\n]*)", text):
        names = re.findall(r"\b[A-Za-z_]\w*", re.sub(r"defined\W+\w+", "", rest))
        if keyword == "define":
            defined.add(names[0])
        else:
            missing |= set(names) - defined
    return missing


def test_a_switch_that_no_pass_sets_is_defined_as_0(tmp_path):
    text = "#if MINE > 1 || __VERSION__ // NOT\n#elif defined(ASKED)\n#endif\n#ifdef ASKED\n#endif"
    (tmp_path / "a.glsl").write_text(text)
    built = assemble([str(tmp_path / "a.glsl")], 410, {}).text
    assert re.findall(r"#define (.*)", built) == ["MINE 0"]


def test_every_program_links_with_glslang(tmp_path, gpu, monkeypatch):
    """Nothing is drawn, so the driver never has to finish compiling them."""
    monkeypatch.setattr(gpu, "_programs", {})
    cases = [("showcase", {"technique": name}) for name in TECHNIQUES if name != "raytraced"]
    cases += [("showcase", {"image__view": view}) for view in VIEWS]
    cases += [("chapel", {}), ("chapel", {"image__view": "transmittance", "shadow__fit": "scene"})]
    cases += [("contact", {"technique": "jfa-eye", "image__view": "flood"})]
    cases += [("showcase", {"shadow__layers": 1, "look__normal_maps": False})]
    cases += [("night", {"technique": name}) for name in TECHNIQUES if name != "raytraced"]
    cases += [("night", own | {"xbox__enabled": True}) for own in ({}, {"technique": "pcss"})]
    for scene, changes in cases:
        shot = Request(scene).load()[0]
        for backend in ["fragment", "compute"][: 2 - ("xbox__enabled" in changes)]:
            small = {"size": (32, 18), "shadow__map_size": 64, "image__backend": backend}
            with (
                studio(shot, settings_for(shot, **small, **changes)) as parts,
                gpu.driver.dry_run(),
            ):
                parts[0].draw(parts[1], shot)
    with gpu.context:
        session = Session(
            gpu, *Request("contact").load(), [({"shadow.map_size": 64}, "")], (32, 18)
        )
        for halves in (False, True):
            session.change({"shadow.half_floats": halves})
            session.inspect()
            while not session.inspector.seen:
                session.update(0.01)
        session.release()
        screen = {"vertex": ("gpu/screen.vert",), "fragment": ("viewer/screen.frag",)}
        gpu.program(dict.fromkeys(("SPLIT", "MAGNIFIER", "MARKS"), 1), **screen)

    def complaint(number, key):
        defines, stages = map(dict, key)
        paths = [tmp_path / f"{number}.{STAGES[gpu_scene]}" for gpu_scene in stages]
        for path, files in zip(paths, stages.values(), strict=True):
            path.write_text(
                assemble(list(files), 430 if "compute" in stages else 410, defines).text
            )
            if missing := undefined_in_conditions(path.read_text()):
                return f"{stages}: {missing} are tested, but not defined"
        done = subprocess.run(["glslangValidator", "-l", *paths], capture_output=True, text=True)
        return f"{stages}: {done.stdout}" * bool(done.returncode)

    with ThreadPoolExecutor(2) as pool:
        assert not any(pool.map(complaint, range(len(gpu._programs)), gpu._programs))
    linked = {name for program in gpu._programs.values() for name in program.stamps}
    files = {
        path.relative_to(ROOT / "shaders").as_posix() for path in (ROOT / "shaders").rglob("*.*")
    }
    assert not {name for name in files - linked if not name.startswith(("kit/", "web/"))}


def test_check_passes_and_names_the_driver(command, gpu):
    status, out, _ = command("check")
    assert status == 0
    assert gpu.name in out
    assert len(re.findall(r"(fragment|compute) .* ok$", out, re.MULTILINE)) == 2 * len(TECHNIQUES)


def test_check_fails_a_technique_that_is_wrong(command, folder):
    (folder / "sharp.glsl").write_text((ROOT / "shaders/techniques/hard.glsl").read_text())
    status, out, _ = command("check", "--technique", "sharp.glsl")
    assert (status, out.count("FAILED")) == (1, 2)
    assert not self_test.Result("", {"sun": float("nan")}, 0, "").passed


def test_a_mac_is_asked_for_41_alone(monkeypatch):
    monkeypatch.setattr(context.sys, "platform", "darwin")
    assert context.newest_opengl(lambda version: version) == 410


@ON_LINUX
def test_running_out_of_gpu_memory(folder):
    options = "--technique", "jfa", "--map-size", "8192", "-o", folder / "x.png"
    first = "shadows.gpu.context.headless()"
    done = run_with_memory(700 << 20, "render", "contact", *options, first=first)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert "run out of memory" in done.stderr


def test_the_viewer_keeps_its_picture_when_memory_runs_out(gpu, monkeypatch):
    session = Session(gpu, *Request("contact").load(), [({"shadow.map_size": 64}, "")], (32, 18))
    failures = iter([shadows.UnavailableError("out of memory")])

    def check_memory(self):
        for error in failures:
            raise error

    monkeypatch.setattr(Gpu, "check_memory", check_memory)
    session.change({"shadow.map_size": 128})
    assert (session.message.text, session.settings.shadow.map_size) == ("out of memory", 64)
    session.main.draw(session.gpu_scene, session.shot)
    assert session.main.read_picture().std() > 5
    session.release()


def test_xbox_mode_scales_720p_up_to_a_4k_window(gpu):
    own = {"xbox.enabled": True, "shadow.map_size": 64}
    session = Session(gpu, *Request("contact").load(), [(own, "")], (3840, 2160))
    assert session.main.settings.image.size == (1280, 720)
    session.release()


@ON_LINUX
def test_ctrl_c_during_start_up(folder):
    run = [sys.executable, "-X", "importtime", ROOT / "app.py", "render", "-o", "x.png"]
    with subprocess.Popen(run, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "numpy" in line)
        process.send_signal(signal.SIGINT)
        said = [line for line in process.stderr if not line.startswith("import time")]
    assert (process.returncode, said) == (130, ["Interrupted.\n"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a\0b.obj", "-o", "x.png"], "no file can have this name"),
        (["contact", "-o", "a\0b.png"], "null byte"),
        (["caf\udce9.obj", "-o", "x.png"], "not valid UTF-8"),
        (["contact", "--frames", 2, "--size", "16384x2", "-o", "x.webp"], "16,383 pixels"),
    ],
)
def test_a_name_or_a_size_that_cannot_be(command, arguments, words):
    assert words in refusal(command, "render", *arguments)


@ON_LINUX
def test_an_output_that_is_a_link_is_written_through(command, folder):
    (folder / "link.png").symlink_to("far/real.png")
    assert command("render", "contact", *SMALL, "-o", "link.png")[0] == 0
    assert (folder / "link.png").is_symlink()
    assert (folder / "far/real.png").is_file()


def test_only_near_matches_are_offered(command):
    assert "did you mean" not in command("render", "--technique", "banana", "-o", "x.png")[2]
    assert command("--version") == (0, f"jfa-shadows {shadows.__version__}\n", "")
