"""Renders set-ups beside their truth, and measures each."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from shadows.errors import UnavailableError
from shadows.files import distinct_names
from shadows.formats.capture import picture_settings, read_capture
from shadows.formats.request import Request, split_layer, with_shot_changes
from shadows.gpu.context import headless
from shadows.gpu.scene import GpuScene
from shadows.lab.bench import costs, fixed_costs, summary, time_frame
from shadows.lab.equal_cost import at_equal_cost
from shadows.lab.flicker import FlickerTest
from shadows.lab.metrics import Truth, flip, has_flip, indirect_error
from shadows.lab.scoring import tint_truth, transmittance_error, truth_of, visibilities
from shadows.lab.setups import Variation
from shadows.pipeline.composite import Compositor, composite, is_composite, sides
from shadows.pipeline.offline import finished, on_the_gpu, studio
from shadows.pipeline.truth import Fractions, truth_settings
from shadows.scene.model import Pixels
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import (
    FLOOD_VIEWS,
    SCREEN_VIEWS,
    Settings,
    changed,
    defaults,
    flatten,
    layered,
)
from shadows.techniques import TECHNIQUES
from shadows.techniques.setups import Setup

ROUNDS = 3  # timed frames of each set-up
ONE_FRAME = {"image.samples": 1}  # a picture shows what one frame of its set-up looks like
FirstLook = Callable[[dict[str, Pixels]], None]  # is given the pictures, before the long work

_TIMED_MEGABYTES = 300  # of targets at once
_RAYS_FOR_CAPTURES = 96
_FLICKERS = "flicker", "flicker_without_history"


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
    visibility: Fractions  # lights × rows × columns
    truth: Truth
    timing: dict[str, Any]  # with the other costs, and the flicker
    is_truth: bool = False
    chosen_for: str = ""  # the set-up that was asked for, if its budget was then chosen

    def title(self, with_scene: bool = False) -> str:
        """Its label, and what its picture shows if that is not the usual."""
        view = self.settings.image.view
        scene = f"{self.shot.scene.name}: " * with_scene
        return f"{scene}{self.label}" + f" ({view})" * (view != "shaded")

    def figures(self) -> dict[str, Any]:
        floods = TECHNIQUES[self.settings.technique].flood_unit_texels
        return {
            "scene": self.shot.scene.name,
            "label": self.label,
            **({"chosen_for": self.chosen_for} if self.chosen_for else {}),
            "view": self.settings.image.view,
            "technique": self.settings.technique,
            "pass_count": len(self.settings.flood.steps) if floods else None,
            "xbox": self.settings.xbox.enabled,
            "is_truth": self.is_truth,
            **self.truth.figures(self.visibility),
            "worst_spot": list(self.truth.worst_spot(self.visibility)),
            **self.timing,
            "settings": picture_settings(self.settings),
        }


@dataclass(frozen=True)
class Comparison:
    """All that a report shows."""

    renderer: str
    entries: Sequence[Entry]  # a truth comes first
    differences: dict[str, tuple[Any, Any]] = field(default_factory=dict)  # of two captures
    is_pair: bool = False  # of captures, which may differ in no setting


def compare_setups(
    shot: Shot,
    base: Settings,
    setups: Sequence[Setup],
    progress: Progress = quietly,
    variations: Sequence[Variation] = (),
    rounds: int = ROUNDS,
    equal_cost: bool = False,
    first_look: FirstLook | None = None,
) -> Comparison:
    """Each set-up under each variation. Those that see the same thing share one truth."""
    _check_truth(shot, truth_settings(base))
    groups: dict[tuple[Shot, str], tuple[str, list[Subject]]] = {}
    for variation in variations or [{}]:
        changes, shot_changes = split_layer((variation, "--vary"))
        seen, truth = (
            with_shot_changes(shot, *shot_changes),
            truth_settings(changed(base, *changes)),
        )
        suffix = "".join(f":{key}={value}" for key, value in variation.items())
        _, subjects = groups.setdefault((seen, truth.model_dump_json()), (suffix, []))
        subjects += [
            Subject(Setup(setup.label + suffix, changed(setup.settings, *changes)), seen, truth)
            for setup in setups
            if setup.label != truth.technique
        ]
    entries: list[Entry] = []
    for (seen, stored), (suffix, subjects) in groups.items():
        truth = Settings.model_validate_json(stored)
        label = truth.technique + suffix * (len(groups) > 1)
        if not equal_cost:
            subjects = _with_pictures(subjects, truth, progress)
        if first_look and not (equal_cost or entries):
            first_look(_pictures_of(subjects))
        entries += _judge(subjects, seen, truth, label, rounds, progress, equal_cost)
    return Comparison(headless().name, entries)


def compare_captures(
    requests: Sequence[Request],
    progress: Progress,
    rounds: int,
    check: Callable[[Settings], None],
    size: str | None = None,
    first_look: FirstLook | None = None,
) -> Comparison:
    """Two captures. If they show different things, each is judged against its own truth.

    With a `size` they are drawn anew. Their settings are checked before the long work begins.
    """
    labels = distinct_names([Path(request.source) for request in requests])
    first, second = (
        _captured(*each, size, progress) for each in zip(requests, labels, strict=True)
    )
    for each in (first, second):
        check(each.setup.settings)
        _check_truth(each.shot, each.truth_settings)
    first, second = (_with_pictures([each], None, progress)[0] for each in (first, second))
    if first_look:
        first_look(_pictures_of([first, second]))
    judge = partial(_judge, rounds=rounds, progress=progress, moves=False)
    if _facts(first.shot, first.truth_settings) == _facts(second.shot, second.truth_settings):
        truth = first.truth_settings
        entries = judge([first, second], first.shot, truth, truth.technique)
    else:
        entries = []
        for each in (first, second):
            name = f"{each.truth_settings.technique} for {each.setup.label}"
            entries += judge([each], each.shot, each.truth_settings, name)
    a, b = (_facts(each.shot, each.setup.settings) for each in (first, second))
    differences = {key: (a.get(key), b.get(key)) for key in a | b if a.get(key) != b.get(key)}
    return Comparison(headless().name, entries, differences, is_pair=True)


def _check_truth(shot: Shot, truth: Settings) -> None:
    """Refuses a scene that cannot be judged, before any picture is drawn."""
    TECHNIQUES[truth.technique].check(shot.scene)


def _captured(request: Request, label: str, size: str | None, progress: Progress) -> Subject:
    """A capture as it is. The request's own settings apply to its truth alone."""
    capture = read_capture(Path(request.source))
    own = capture.own_settings(), capture.path
    settings = layered([own, ({"image.size": size} if size else {}, "--size")])
    # A capture may hold few samples, and its truth must not stop there too.
    kind = TECHNIQUES[settings.technique]
    whole = {key: defaults().get(key) for key in kind.numbers if kind.progressive}
    whole |= {"raytraced.samples": _RAYS_FOR_CAPTURES}
    as_captured = {"image.size": settings.image.size}
    truth = layered([own, (whole, "truth"), *request.layers, (as_captured, "truth")])
    shot = capture.load_shot(progress)
    return Subject(
        Setup(label, settings), shot, truth_settings(truth), None if size else capture.pixels
    )


def _with_pictures(
    subjects: Sequence[Subject], metered: Settings | None, progress: Progress
) -> list[Subject]:
    """They show one shot, at the exposure of the `metered` settings."""
    if all(subject.picture is not None for subject in subjects):
        return list(subjects)
    shot, drawn = subjects[0].shot, []
    with on_the_gpu(shot) as gpu_scene, Compositor(gpu_scene, metered=metered) as compositor:
        for number, subject in enumerate(subjects):
            progress(f"Drawing {subject.setup.label}", number / len(subjects))
            setup = replace(subject.setup, settings=_honestly_viewed(subject.setup.settings))
            picture = compositor.picture(shot, setup.settings)
            drawn.append(replace(subject, setup=setup, picture=picture))
    return drawn


def _pictures_of(subjects: Sequence[Subject]) -> dict[str, Pixels]:
    return {each.setup.label: each.picture for each in subjects if each.picture is not None}


def _facts(shot: Shot, settings: Settings) -> dict[str, Any]:
    """All that a picture depends on, under dotted keys."""
    file = shot.scene.file.model_dump()
    seen = {
        "scene": shot.scene.name,
        "time": shot.time,
        "camera": shot.camera.model_dump(),
        "light": shot.light.model_dump(),
        **{f"light.{n}": light.model_dump() for n, light in enumerate(shot.lights[1:], 1)},
        "sky": file["sky"],
        **{f"object[{number}]": item for number, item in enumerate(file["object"])},
    }
    return flatten(seen | picture_settings(settings))


def _judge(
    subjects: Sequence[Subject],
    shot: Shot,
    truth: Settings,
    truth_label: str,
    rounds: int,
    progress: Progress,
    equal_cost: bool = False,
    moves: bool = True,
) -> list[Entry]:
    """The truth's entry, then the subjects'. Stills, which nothing `moves`, have no flicker."""
    truth = truth_settings(_honestly_viewed(truth))
    with studio(shot, truth) as (renderer, gpu_scene):
        for subject in subjects:  # refuses before the long wait for the truth
            for side in sides(_honestly_viewed(subject.setup.settings)):
                renderer.configure(side)
        renderer.configure(truth)
        is_mean = renderer.plan.blending.samples > 1
        # A still's frames are shifted, and each has only a part of the truth's samples.
        renderer.configure(changed(truth, {"image.samples": 1}))
        timing = summary([time_frame(renderer, gpu_scene, shot, progress)]) | fixed_costs(renderer)
        true_picture = renderer.read_picture()
        paths = renderer.read_fractions() if truth.image.view == "indirect" else None
        is_whole = truth.surface_size == truth.image.size and len(shot.lights) == 1
        is_whole &= paths is None
        draw = partial(finished, renderer, gpu_scene, shot, exact=True, progress=progress)
        known = truth_of(draw, shot, truth, renderer.read_visibility()[None] if is_whole else None)
        if is_mean:
            true_picture = finished(renderer, gpu_scene, shot, truth, False, progress)
        tinted = tint_truth(draw, shot, truth, known)
        timing |= {"transmittance_error": 0.0} if tinted else {}
        timing |= {} if paths is None else {"indirect_error": 0.0}
        timing |= {"taps_per_pixel": None, "flip": 0.0 if has_flip() else None}
        timing |= dict.fromkeys(_FLICKERS, 0.0 if moves else None)
        entries = [
            Entry(truth_label, shot, truth, true_picture, known.visibility, known, timing, True)
        ]

        renderer.release()  # its memory is needed
        asked = [subject.setup.label * equal_cost for subject in subjects]
        if equal_cost:
            chosen = at_equal_cost(gpu_scene, shot, known, [s.setup for s in subjects], progress)
            subjects = [replace(s, setup=setup) for s, setup in zip(subjects, chosen, strict=True)]

        progress("Tracing the frames that show flicker", 0.0)
        motion = None
        with suppress(UnavailableError):  # too large a scene to trace
            motion = FlickerTest(shot, truth, known.of(truth.image.light)) if moves else None
        # A split picture has the error of both sides as it shows them, and the costs of the left.
        lefts = [sides(_honestly_viewed(subject.setup.settings))[0] for subject in subjects]
        spent = costs(gpu_scene, shot, lefts, rounds, progress, _TIMED_MEGABYTES)
        for number, (subject, cost) in enumerate(zip(subjects, spent, strict=True)):
            label, settings = subject.setup.label, subject.setup.settings
            progress(f"Judging {label}", number / len(subjects))
            picture = subject.picture
            if picture is None:  # its budget has only now been chosen
                settings = _honestly_viewed(settings)
                picture = composite(gpu_scene, shot, settings, metered=truth)
            cost |= _flickers(gpu_scene, settings, motion)
            is_plain = settings.image.view == "shaded" and not is_composite(settings)
            cost["flip"] = flip(picture, true_picture) if is_plain else None
            exact = partial(composite, gpu_scene, shot, exact=True)
            cost |= transmittance_error(exact, shot, settings, tinted)
            if paths is not None and settings.image.view == "indirect":
                cost["indirect_error"] = indirect_error(exact(settings), paths)
            each = visibilities(exact, shot, settings)
            entries.append(
                Entry(
                    label,
                    subject.shot,
                    settings,
                    picture,
                    each,
                    known,
                    cost,
                    chosen_for=asked[number],
                )
            )
    return entries


def _flickers(gpu_scene: GpuScene, settings: Settings, test: FlickerTest | None) -> dict[str, Any]:
    """As the set-up is, and with its history turned off."""

    def flicker(test: FlickerTest, history: bool) -> float | None:
        shown = changed(settings, {"image.view": "visibility", "image.history": history})
        with gpu_scene.gpu.passing_programs(), Compositor(gpu_scene, moving=True) as compositor:
            return test.flicker(lambda shot: compositor.picture(shot, shown, exact=True), history)

    if not test or TECHNIQUES[settings.technique].progressive:
        return dict.fromkeys(_FLICKERS)
    without, has_history = (
        flicker(test, False),
        settings.image.history and not settings.xbox.enabled,
    )
    return dict(
        zip(_FLICKERS, (flicker(test, True) if has_history else without, without), strict=True)
    )


def _honestly_viewed(settings: Settings) -> Settings:
    """A technique that has no such map or flood to show shows its visibility, and not another's."""
    kind, view = TECHNIQUES[settings.technique], settings.image.view
    has_it = kind.flood_unit_texels if view in FLOOD_VIEWS else not kind.progressive
    return (
        settings
        if view in SCREEN_VIEWS or has_it
        else changed(settings, {"image.view": "visibility"})
    )
