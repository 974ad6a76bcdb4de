"""A light's views in one atlas, what a frame asks of the driver, and what a split's sides share."""

import time
from collections import Counter

import moderngl
import numpy as np
import pytest
from helpers import FLOOR, box, make_shot, picture, settings_for, visibility
from test_session import settle

from shadows.formats.request import Request
from shadows.formats.scenes import load_scene
from shadows.gpu import scene as gpu_scenes
from shadows.pipeline.offline import studio
from shadows.pipeline.plan import Plan
from shadows.settings import changed
from shadows.techniques import TECHNIQUES, plugins
from shadows.viewer.loop import OPENING
from shadows.viewer.session import Session

SMALL = {"size": (160, 90), "shadow__map_size": 250}  # no multiple of any tile
POLES = box((0, 0, 0), (0.3, 3, 0.3)) | {"row": {"count": 9, "step": (0.5, 0, -6)}}
ROW = make_shot(
    [FLOOR | {"scale": 9}, POLES, box((1, 2, -1), (2, 0.2, 2))],
    {"direction": (0.6, -0.7, 0.2), "angular_diameter_degrees": 9},
    {"position": (2, 2, 5), "target": (1, 0, -4)},
)
PLUG_IN = """
from shadows.gpu.passes import Format, Pass, Target, reading
from shadows.techniques.technique import Technique, visibility_passes
TOPS = Target("tops", Format.SINGLE)
class Raw(Technique):
    def __init__(self, settings):
        self.light_passes = [Pass("tops", settings.map_extent, (TOPS,), "tops.glsl")]
        self.camera_passes = visibility_passes(settings, "read.glsl")
"""
TOPS = """#include "shadow/map.glsl"
vec4 kernel(ivec2 texel) { return vec4(height_of_depth(texelFetch(light_depth, texel, 0).r)); }"""
READ = """#include "shadow/resolve.glsl"
uniform sampler2D tops;
Shadow shadow(Receiver r, ivec2 pixel) {
    vec2 centre = floor(r.position) + 0.5;
    return Shadow(float(texture(tops, centre * map_texel).r <= blocking_height(r, centre)), false);
}"""
ONE_TEST = """#include "shadow/resolve.glsl"
Shadow shadow(Receiver r, ivec2 pixel) { return Shadow(is_lit(r, r.position), false); }"""


@pytest.mark.parametrize("backend", ["fragment", "compute"])
@pytest.mark.parametrize("technique", ["jfa-sweep", "jfa", "jfa-eye", "moments", "smrt"])
def test_an_atlas_gives_what_a_texture_for_each_view_does(monkeypatch, technique, backend):
    together = visibility(ROW, technique, image__backend=backend, **SMALL)
    monkeypatch.setattr(TECHNIQUES[technique], "uses_atlas", False)
    apart = visibility(ROW, technique, image__backend=backend, **SMALL)
    assert together.std() > 0.2
    assert np.abs(together - apart).mean() < 2e-4


def test_views_that_would_not_fit_in_one_texture_take_further_pages(gpu, monkeypatch):
    whole = picture(load_scene("night").shot(), **SMALL)
    monkeypatch.setattr(gpu, "max_texture_size", 1024)
    assert Plan(settings_for(**SMALL)).atlas_rows(faces=6, most_texels=1024) == 3
    assert np.abs(picture(load_scene("night").shot(), **SMALL).astype(int) - whole).mean() < 0.02


def test_a_plug_in_reads_its_own_targets_and_the_map_as_plain_textures(folder):
    for name, text in {
        "raw.py": PLUG_IN,
        "tops.glsl": TOPS,
        "read.glsl": READ,
        "a.glsl": ONE_TEST,
    }.items():
        (folder / name).write_text(text)
    with plugins.offering():
        raw, usual = (
            visibility(ROW, plugins.named(name), **SMALL) for name in ("raw.py", "a.glsl")
        )
    assert raw.std() > 0.2
    assert np.array_equal(raw, usual)


@pytest.mark.parametrize("technique", ["jfa-sweep", "jfa"])
def test_redrawing_some_views_leaves_the_others_whole(technique):
    spinner = box((0, 0, -45), (3, 3, 0.3)) | {"spin_degrees_per_second": 60}
    first = make_shot([FLOOR | {"scale": 9}, POLES, spinner], ROW.light.model_dump(), ROW.camera)
    settings = settings_for(
        first, technique, image__view="visibility", flood__steps=(4, 2, 1), **SMALL
    )
    with studio(first, settings) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, first)
        drawn = []
        renderer.executor.after_run = lambda step, run, views: drawn.extend(
            views if step.name == "seeds" else ()
        )
        renderer.draw(gpu_scene, first.at(1))
        assert 0 < len(drawn) < len(renderer.frame.views)
        seen = renderer.read_visibility()
    assert np.array_equal(seen, visibility(first.at(1), technique, flood__steps=(4, 2, 1), **SMALL))


def test_merging_the_casters_changes_no_shadow(monkeypatch):
    shot = load_scene("showcase").shot()
    merged = visibility(shot, **SMALL)
    monkeypatch.setattr(gpu_scenes, "merged_casters", lambda batches: [])
    assert np.abs(visibility(shot, **SMALL) - merged).mean() < 1e-4


def opening(gpu, monkeypatch, size, **changes):
    """As a graphics card has it: with no draft."""
    monkeypatch.setattr(gpu, "is_software", False)
    shot, (own, source) = Request("showcase").load()
    return Session(gpu, shot, ({**own, **OPENING}, source), [(changes, "test")], size)


def test_no_buffer_is_written_that_a_draw_may_still_read(gpu, monkeypatch):
    session = opening(gpu, monkeypatch, (96, 54), **{"shadow.map_size": 128})
    session.update(0.02)
    calls = []
    for name in ("orphan", "write"):
        own = getattr(moderngl.Buffer, name)
        noted = lambda self, *a, name=name, own=own: (calls.append((name, self)), own(self, *a))  # noqa: E731
        monkeypatch.setattr(moderngl.Buffer, name, noted)
    session.update(0.02)
    session.release()
    assert calls
    assert calls == [(name, buffer) for _, buffer in calls[::2] for name in ("orphan", "write")]


def test_the_opening_and_jfa_keep_within_their_memory(gpu, monkeypatch):
    session = opening(gpu, monkeypatch, (1280, 720))
    session.update(0.02)
    session.update(0.02)
    assert sum(pane.executor.targets.megabytes for pane in session.panes) <= 500
    assert session.rival.plan.megabytes <= 350
    session.release()


def test_the_sides_share_their_draws_and_each_is_its_part_of_a_whole_picture(gpu, monkeypatch):
    own = {"shadow.map_size": 256, "image.samples": 2, "image.backend": "fragment"}
    session, runs = opening(gpu, monkeypatch, (320, 180), **own), Counter()
    monkeypatch.setattr("shadows.viewer.meters.Meters.is_due", False)
    session.update(0.02)
    for pane in session.panes:
        pane.executor.after_run = lambda step, run, views: runs.update([step.name])
    session.update(0.02)
    assert (runs["surfaces"], runs["visibility"]) == (1, 2)
    assert runs["occluders"] <= len(session.main.frame.views)
    assert session.main.frame.own_run.crops[320, 180] == (0, 0, 211, 180)  # and bloom's reach

    settle(session)
    sides = [(pane.read_picture(), pane.settings) for pane in session.panes]
    for (seen, settings), columns in zip(sides, (np.s_[:160], np.s_[160:]), strict=True):
        with studio(session.shot, settings) as (renderer, gpu_scene):
            renderer.complete(gpu_scene, session.shot)
            assert np.abs(renderer.read_picture().astype(int) - seen)[:, columns].max() <= 1
    with gpu.context:
        session.release()


def test_a_change_of_the_look_between_frames_leaves_no_map_stale():
    first = load_scene("foliage").shot()
    settings, ran = settings_for(first, **SMALL), []
    with studio(first, settings) as (renderer, gpu_scene):
        renderer.draw(gpu_scene, first)
        renderer.adjust(changed(settings, {"image.exposure": 2}))
        renderer.draw(gpu_scene, first.at(1))
        renderer.executor.after_run = lambda step, run, views: ran.append(step.name)
        renderer.draw(gpu_scene, first.at(1))
        seen = renderer.read_visibility()
    assert "visibility" in ran
    assert "seeds" not in ran
    assert np.array_equal(seen, visibility(first.at(1), **SMALL))


def test_frames_that_are_slow_still_follow_each_other(gpu, monkeypatch):
    session = opening(gpu, monkeypatch, (64, 36), **{"shadow.map_size": 64})
    late = lambda step, run, views: time.sleep(0.25 * (step.name == "shade"))  # noqa: E731
    for pane in session.panes:
        pane.executor.after_run = late
    for _ in range(3):
        session.update(0.02)
    assert [pane._number for pane in session.panes] == [2, 2]
    session.release()
