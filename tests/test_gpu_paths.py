"""The paths that only a real GPU takes, forced on whatever renderer is here."""

import numpy as np
import pytest
from helpers import ROOT, settings_for, stored_truth

from shadows.formats.request import Request
from shadows.lab import self_test
from shadows.pipeline.offline import studio
from shadows.viewer import meters
from shadows.viewer.reach import pane_advice
from shadows.viewer.session import Session


@pytest.fixture
def card(gpu, monkeypatch):
    """The headless context, taken for a graphics card."""
    monkeypatch.setattr(gpu, "is_software", False)
    monkeypatch.setattr(gpu.driver, "has_queries", True)
    monkeypatch.setattr(gpu, "_programs", {})
    return gpu


@pytest.mark.parametrize("backend", ["auto", "fragment"])
def test_the_default_is_compute_and_queries_time_both_backends(card, backend):
    path = ROOT / "tests/accuracy/temple.toml"
    shot, truth = Request(path).load()[0], stored_truth(path)
    settings = settings_for(shot, size=(480, 270), image__view="visibility", image__backend=backend)
    with studio(shot, settings) as (renderer, gpu_scene), renderer.executor.timing() as timer:
        renderer.draw(gpu_scene, shot)
        assert renderer.executor.backend == backend.replace("auto", "compute")
        assert truth.penumbra_error(renderer.read_visibility()) < 0.008
        times = timer.collect()
    assert card.driver.spare_queries
    assert {"surfaces", "occluders", "visibility"} <= times.keys()
    assert all(0 <= milliseconds < 1e5 for milliseconds in times.values())


def test_the_self_test_passes(card):
    assert self_test.run(["jfa-sweep", "jfa"]).passed


@pytest.mark.parametrize("scene", ["showcase", "chapel", "night"])
def test_a_moving_picture_is_that_of_a_software_renderer(card, scene):
    shot, pictures = Request(scene).load()[0], []
    for card.is_software in (False, True):
        settings = settings_for(shot, size=(96, 54), shadow__map_size=256)
        with studio(shot, settings, moving=True) as (renderer, gpu_scene):
            renderer.draw(gpu_scene, shot)
            assert renderer.advance(gpu_scene, shot.at(shot.time + 0.05), live=True)
            pictures.append(renderer.read_picture().astype(int))
    assert np.abs(np.diff(pictures, axis=0)).mean() < 2  # a card filters textures anisotropically


def test_the_advice_follows_a_growing_sun_while_a_scene_plays_with_no_draft(card, monkeypatch):
    monkeypatch.setattr(meters.Meters, "is_due", True)
    own = {"shadow.map_size": 256, "shadow.technique": "jfa", "flood.steps": (1, 2, 1)}
    session = Session(card, *Request("foliage").load(), [(own, "")], (96, 54))

    def advice(degrees):
        for number in range(3):  # the sun never comes to rest
            session.adjust(lights=(session.shot.light.resized(degrees + number / 100),))
            session.update(0.01)
        return pane_advice(session.main)

    assert "change nothing" in advice(0.1)
    assert "cut off" in advice(30)
    assert session.main.draft is None
    assert session.meters.pass_ms
    session.release()
