"""Renders set-ups beside their truth, and measures each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from shadows.gpu.context import headless
from shadows.lab.bench import summary, time_frame
from shadows.lab.metrics import Shares, Truth
from shadows.lab.setups import Setup
from shadows.lab.truth import scored_pixels, truth_settings
from shadows.render.capture import picture_settings, read_capture
from shadows.render.gpu_scene import GpuScene
from shadows.render.offline import studio
from shadows.render.renderer import Renderer
from shadows.render.request import Request
from shadows.scene.model import Pixels
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Settings, changed, defaults, flatten, layered
from shadows.techniques import TECHNIQUES

_TIMED_FRAMES = 3


@dataclass(frozen=True)
class Subject:
    """Something to judge."""

    setup: Setup
    shot: Shot
    truth_settings: Settings
    picture: Pixels | None = None  # a capture's own; otherwise it is rendered


@dataclass(frozen=True)
class Entry:
    """One set-up's picture, with all that was measured of it."""

    label: str
    shot: Shot
    settings: Settings
    picture: Pixels
    visibility: Shares
    truth: Truth
    timing: dict[str, Any]
    is_truth: bool = False

    def figures(self) -> dict[str, Any]:
        floods = TECHNIQUES[self.settings.technique].flood_unit_texels
        return {
            "label": self.label,
            "technique": self.settings.technique,
            "pass_count": len(self.settings.flood.steps) if floods else None,
            "xbox": self.settings.xbox.enabled,
            "is_truth": self.is_truth,
            "penumbra_error": self.truth.penumbra_error(self.visibility),
            "rmse": self.truth.rmse(self.visibility),
            "ssim": self.truth.ssim(self.visibility),
            **self.timing,
            "settings": picture_settings(self.settings),
        }


@dataclass(frozen=True)
class Comparison:
    """All that a report shows."""

    renderer: str
    entries: Sequence[Entry]  # a truth comes first
    differences: dict[str, tuple[Any, Any]] = field(default_factory=dict)  # of two captures


def compare_setups(
    shot: Shot, base: Settings, setups: Sequence[Setup], progress: Progress = quietly
) -> Comparison:
    truth = truth_settings(base)
    subjects = [Subject(setup, shot, truth) for setup in setups if setup.label != truth.technique]
    return Comparison(headless().name, _judge(shot, truth, subjects, truth.technique, progress))


def compare_captures(requests: Sequence[Request], progress: Progress = quietly) -> Comparison:
    """Two captures. If they show different things, each is judged against its own truth."""
    paths = [Path(request.source) for request in requests]
    same_name = paths[0].name == paths[1].name
    first, second = (
        _captured(request, str(path) if same_name else path.name, progress)
        for request, path in zip(requests, paths, strict=True)
    )
    if _facts(first.shot, first.truth_settings) == _facts(second.shot, second.truth_settings):
        entries = _judge(
            first.shot,
            first.truth_settings,
            [first, second],
            first.truth_settings.technique,
            progress,
        )
    else:
        entries = []
        for each in (first, second):
            name = f"{each.truth_settings.technique} for {each.setup.label}"
            entries += _judge(each.shot, each.truth_settings, [each], name, progress)
    a, b = (_facts(each.shot, each.setup.settings) for each in (first, second))
    differences = {key: (a.get(key), b.get(key)) for key in a | b if a.get(key) != b.get(key)}
    return Comparison(headless().name, entries, differences)


def _captured(request: Request, label: str, progress: Progress) -> Subject:
    """A capture as it is. The request's own settings apply to its truth alone."""
    capture = read_capture(Path(request.source))
    own = capture.record.settings, capture.path
    settings = layered([own])
    # A reference may have been captured half-way, and its truth must not stop there too.
    kind = TECHNIQUES[settings.technique]
    whole = {key: defaults().get(key) for key in kind.numbers if kind.progressive}
    as_captured = {"image.size": settings.image.size}
    truth = layered([own, (whole, "truth"), *request.layers, (as_captured, "truth")])
    shot = capture.load_shot(progress)
    return Subject(Setup(label, settings), shot, truth_settings(truth), capture.pixels)


def _facts(shot: Shot, settings: Settings) -> dict[str, Any]:
    """All that a picture depends on, under dotted keys."""
    file = shot.scene.file.model_dump()
    seen = {
        "scene": shot.scene.name,
        "time": shot.time,
        "camera": shot.camera.model_dump(),
        "light": shot.light.model_dump(),
        "sky": file["sky"],
        **{f"object[{number}]": item for number, item in enumerate(file["object"])},
    }
    return flatten(seen | picture_settings(settings))


def _judge(
    shot: Shot, truth: Settings, subjects: Sequence[Subject], truth_label: str, progress: Progress
) -> list[Entry]:
    """The truth's entry, then the subjects'."""
    with studio(shot, truth) as (renderer, stage):
        for subject in subjects:  # refuse what cannot run before the long wait for the truth
            renderer.configure(subject.setup.settings)
        renderer.configure(truth)
        scored = scored_pixels(renderer, stage, shot)
        picture, visibility, timing = _shoot(renderer, stage, shot, progress)
        known = Truth(visibility, scored)
        entries = [Entry(truth_label, shot, truth, picture, visibility, known, timing, True)]
        for number, subject in enumerate(subjects):
            label, settings = subject.setup.label, subject.setup.settings
            progress(f"Drawing {label}", number / len(subjects))
            renderer.configure(settings)
            picture, visibility, timing = _shoot(renderer, stage, shot, progress)
            entry = Entry(label, subject.shot, settings, picture, visibility, known, timing)
            own = subject.picture
            entries.append(entry if own is None else replace(entry, picture=own))
    return entries


def _shoot(
    renderer: Renderer, stage: GpuScene, shot: Shot, progress: Progress
) -> tuple[Pixels, Shares, dict[str, Any]]:
    """The picture, the visibility and the timings under the renderer's settings."""
    settings = renderer.settings
    renderer.draw(stage, shot)  # a warm-up
    frames = 1 if renderer.plan.technique.progressive else _TIMED_FRAMES
    timings = [time_frame(renderer, stage, shot, progress) for _ in range(frames)]
    picture = renderer.read_picture()
    if not renderer.plan.on_screen or settings.surface_size != settings.image.size:
        renderer.configure(changed(settings, {"image.view": "visibility"}))
        renderer.complete(stage, shot, progress)
    return picture, renderer.read_visibility(), {"backend": renderer.backend, **summary(timings)}
