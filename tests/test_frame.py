"""The list of passes, its executor, and what a technique of one's own may count on."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import FLOOR, box, make_shot, picture, runs_of, settings_for, visibility

from shadows import InputError
from shadows.gpu.executor import Executor
from shadows.gpu.jobs import Job
from shadows.gpu.passes import Draw, Format, Pass, Target, reading
from shadows.gpu.profile import Profile
from shadows.gpu.run import Run
from shadows.pipeline.offline import studio
from shadows.pipeline.plan import Plan
from shadows.pipeline.renderer import Renderer
from shadows.settings import VIEWS, Options
from shadows.techniques import TECHNIQUES
from shadows.techniques.technique import VISIBILITY, Technique, visibility_passes

pytestmark = pytest.mark.quick

A, B = Target("a", Format.SINGLE), Target("b", Format.SINGLE)
TINY = {"size": (32, 18), "shadow__map_size": 64}
SHOT = make_shot([FLOOR, box((0, 0, 0), 2)], camera={"position": (3, 6, 9), "target": (0, 0, 0)})


@pytest.fixture
def kernel(tmp_path):
    """Writes a kernel that returns this number, and gives its file."""

    def write(declarations, number):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.glsl"
        path.write_text(f"{declarations}\nvec4 kernel(ivec2 p) {{ return vec4({number}); }}")
        return str(path)

    return write


@pytest.fixture
def offer(monkeypatch):
    """Adds a technique named `new`, with the camera passes that a function gives."""

    def offer(passes, **attributes):
        def init(self, settings):
            self.camera_passes = passes(settings)

        kind = type("New", (Technique,), {"__init__": init, **attributes})
        monkeypatch.setitem(TECHNIQUES, "new", kind)

    return offer


@pytest.mark.parametrize("technique", TECHNIQUES)
def test_every_pass_declares_all_that_its_shader_reads(gpu, technique):
    for view in VIEWS if technique == "jfa-sweep" else ["shaded"]:
        with Renderer(gpu, settings_for(None, technique, image__view=view, **TINY)) as renderer:
            for step in renderer.plan.passes:
                assert renderer.executor._variants[None].inputs[step.name] == step.inputs, step.name


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (Pass("x", (4, 4), (A,), "x", reads={"s": "flod"}), "x: .*'flod'"),
        (Pass("x", (4, 4), (A,), "x", reads=reading(VISIBILITY)), "x: .*'visibility' before"),
        (Pass("x", (4, 4), (A,), "x", mask="visibility"), "x: .*'visibility' before"),
        (Pass("x", (4, 4), (A,), "x", reads=reading(A)), "x: .*'a' before"),
        (Pass("x", (4, 4), (VISIBILITY,), "x"), "two different targets"),
        (Pass("shade", (4, 4), (A,), "x"), "two passes"),
    ],
)
def test_a_faulty_list_is_refused_without_opengl(offer, extra, words):
    offer(lambda s: [extra, *visibility_passes(s, "techniques/hard.glsl")])
    with pytest.raises(InputError, match=words):
        Plan(settings_for(technique="new"))


@pytest.mark.parametrize(
    ("declarations", "number", "words"),
    [
        ("", "oops", r"0\.glsl:2: .*oops"),
        ("uniform sampler2D absent;", "fetch(absent, p).r", "sampler 'absent'"),
        ("uniform sampler2D picture;", "fetch(picture, p).r", "sampler 'picture'"),
    ],
)
def test_a_refused_shader_leaves_the_last_picture_running(
    offer, kernel, declarations, number, words
):
    offer(lambda s: [Pass("x", s.surface_size, (VISIBILITY,), kernel(declarations, number))])
    with studio(SHOT, settings_for(SHOT, "hard", **TINY)) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, SHOT)
        before = renderer.read_picture()
        with pytest.raises(InputError, match=words):
            renderer.configure(settings_for(SHOT, "new", size=(50, 50)))
        renderer.draw(gpu_scene, replace(SHOT, time=1.0))
        assert np.array_equal(renderer.read_picture(), before)


@pytest.mark.parametrize("name", ["exposure", "bias_texels", "fog_density", "distance", "layers"])
def test_a_passs_uniform_is_its_own_and_never_a_setting(offer, kernel, name):
    shader = kernel(f"uniform float {name};", name)
    offer(lambda s: [Pass("x", s.surface_size, (VISIBILITY,), shader, {name: 0.375})])
    assert (visibility(SHOT, "new", **TINY) == 0.375).all()
    offer(lambda s: [Pass("x", s.surface_size, (VISIBILITY,), shader)])
    with pytest.raises(InputError, match=f"does not set the uniform '{name}'"):
        visibility(SHOT, "new", **TINY)


@pytest.mark.parametrize(
    ("declarations", "number", "uniforms"),
    [
        ("uniform float a, b;", "a * b", {"a": 0.5, "b": 0.75}),
        ("uniform bool a;\nuniform ivec2 b;", "a ? b.y / 8.0 : 0.0", {"a": True, "b": (1, 3)}),
        ("uniform float a[2];", "a[1]", {"a": (0.0, 0.375)}),
    ],
)
def test_a_uniform_arrives_however_it_is_declared(offer, kernel, declarations, number, uniforms):
    shader = kernel(declarations, number)
    offer(lambda s: [Pass("x", s.surface_size, (VISIBILITY,), shader, uniforms)])
    assert (visibility(SHOT, "new", **TINY) == 0.375).all()


def test_time_is_the_scenes_clock(offer, kernel):
    offer(
        lambda s: [Pass("x", s.surface_size, (VISIBILITY,), kernel("uniform float time;", "time"))]
    )
    assert (visibility(replace(SHOT, time=0.25), "new", **TINY) == 0.25).all()


def test_a_technique_draws_the_scene_again_by_listing_a_pass(offer, kernel):
    depth = Target("again", Format.DEPTH)
    covered = kernel("uniform sampler2D again;", "fetch(again, p).r < 1.0")
    offer(
        lambda s: [
            Pass("again", s.surface_size, (depth,), "scene/depth.frag", draw=Draw()),
            Pass("x", s.surface_size, (VISIBILITY,), covered, reads=reading(depth)),
        ]
    )
    shot = make_shot([FLOOR | {"scale": 99}], camera={"position": (0, 1, 0), "target": (0, 1, 9)})
    assert visibility(shot, "new", **TINY).mean(axis=1).tolist() == [0] * 9 + [1] * 9


def test_a_progressive_technique_is_resolved_until_it_is_done(offer, kernel):
    """Its two sums take turns, so one is read before the list writes it."""
    add = kernel(
        "uniform sampler2D old; uniform bool first;", "first ? 0.125 : fetch(old, p).r + 0.125"
    )

    def resolve(self, frame):
        frame.run(self.camera_passes[self.done % 2], first=self.done == 0)
        self.done += 1

    offer(
        lambda s: [
            Pass("even", s.surface_size, (VISIBILITY,), add, reads={"old": "a"}),
            Pass("odd", s.surface_size, (A,), add, reads={"old": "visibility"}),
        ],
        progressive=True,
        resolve=resolve,
        restart=lambda self: setattr(self, "done", 0),
        progress=property(lambda self: self.done / 5),
    )
    assert (visibility(SHOT, "new", **TINY) == 5 * 0.125).all()


def test_a_technique_brings_its_own_options(offer):
    class NewOptions(Options):
        section = "new"
        taps: int = 12

    offer(lambda s: [], options=NewOptions)
    assert settings_for(technique="new").options(NewOptions).taps == 12
    assert settings_for(technique="new", NEW__Taps="5").options(NewOptions).taps == 5
    with pytest.raises(InputError, match=r"new\.taps: input should be a valid integer"):
        settings_for(new__taps="many")


@pytest.mark.parametrize("backend", ["fragment", "compute"])
def test_a_history_target_starts_at_zero_and_carries_on(gpu, kernel, backend):
    count = Target("count", Format.SINGLE, history=True)
    shader = kernel("uniform sampler2D count;", "fetch(count, p).r + 1.0")
    step, executor = (
        Pass("x", (3, 3), (count,), shader, reads=reading(count), kept=True),
        Executor(gpu),
    )
    executor.load([step], Profile(), backend)
    for _ in range(5):
        executor.run([step])
    assert (executor.read("count") == 5).all()
    executor.release()


def test_a_kept_chain_is_run_whole_or_not_at_all(gpu, kernel):
    """The second pass overwrites the first one's result, so it cannot run again by itself."""
    scale = kernel("uniform sampler2D a; uniform float by;", "fetch(a, p).r * by")
    passes = [
        Pass("seed", (2, 2), (A,), kernel("", "3.0"), kept=True),
        Pass("scale", (2, 2), (A,), scale, reads=reading(A), kept=True),
        Pass("copy", (2, 2), (B,), scale, {"by": 1.0}, reads=reading(A), kept=True),
    ]
    executor, ran = Executor(gpu), []
    executor.load(passes, Profile(), "fragment")
    executor.after_run = lambda step, run, views: ran.append(step.name)

    def frame(by, count=3):
        ran.clear()
        executor.run(passes[:count], Run(uniforms={"by": by}))
        return len(ran), executor.read("b").max()

    assert [frame(2.0), frame(2.0), frame(5.0)] == [(3, 6), (0, 6), (3, 15)]
    frame(7.0, count=1)  # cut short
    assert frame(5.0) == (3, 15)
    executor.release()


def test_the_lights_passes_are_skipped_while_only_the_camera_moves():
    with studio(
        SHOT, settings_for(SHOT, "jfa", shadow__fit="scene", shadow__distance=99, **TINY)
    ) as parts:
        assert {"surfaces", "occluders", "seeds"} <= runs_of(*parts, SHOT).keys()
        ran = runs_of(*parts, replace(SHOT, camera=SHOT.camera.orbited(3, 1))).keys()
    assert "surfaces" in ran
    assert not {"occluders", "seeds"} & ran


def test_a_job_draws_the_same_picture_a_pass_at_a_time():
    one_frame = TINY | {"image__samples": 1}
    with studio(SHOT, settings_for(SHOT, "pcss", **one_frame)) as (renderer, gpu_scene):
        job, slices = Job(lambda: renderer.complete(gpu_scene, SHOT)), 0
        while not job.advance(0):
            slices += 1
        assert slices >= len(renderer.plan.passes)
        assert np.array_equal(renderer.read_picture(), picture(SHOT, "pcss", **one_frame))
