"""Finds the map size and the taps that make a set-up truest in the time of another."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from statistics import fmean, median
from typing import Any, NamedTuple

from shadows.errors import InputError, UnavailableError
from shadows.gpu.scene import GpuScene
from shadows.lab.bench import one_backend, time_frame
from shadows.lab.metrics import Truth
from shadows.lab.scoring import visibilities
from shadows.pipeline.offline import finished
from shadows.pipeline.renderer import Renderer
from shadows.scene.scene import Progress, Shot
from shadows.settings import changed
from shadows.techniques import TECHNIQUES
from shadows.techniques.setups import Setup, parse_setup

MAP_SCALES = 0.25, 0.375, 0.5, 0.75, 1.0, 1.5, 2.0  # of the set-up's own map size
_ROUNDS = 3
_TIE = 1.15  # a time that is measured again may come out this much longer


class Trial(NamedTuple):
    """One candidate, measured."""

    setup: Setup
    time: float  # over that of the set-up which gives the budget
    error: float


def at_equal_cost(
    gpu_scene: GpuScene, shot: Shot, truth: Truth, setups: Sequence[Setup], progress: Progress
) -> list[Setup]:
    """The first as it is, and each other as it is truest in that time; or else at its quickest."""
    first, *others = setups
    backend = one_backend([setup.settings for setup in setups])
    with (
        Renderer(gpu_scene.gpu, changed(first.settings, backend)) as budget,
        Renderer(gpu_scene.gpu, budget.settings) as renderer,
    ):
        budget.draw(gpu_scene, shot)

        def tried(setup: Setup) -> Trial:
            """The two take turns at being timed, so that any drift falls on both alike."""
            progress(f"Trying {setup.label}", (len(chosen) - 1) / len(others))
            settings = changed(setup.settings, backend)
            draw = partial(finished, renderer, gpu_scene, shot, exact=True)
            error = truth.penumbra_error(visibilities(draw, shot, settings))
            renderer.configure(settings)
            renderer.draw(gpu_scene, shot)
            times = [
                [time_frame(each, gpu_scene, shot).total_ms for each in (renderer, budget)]
                for _ in range(_ROUNDS)
            ]
            return Trial(setup, median(own / allowed for own, allowed in times), error or 0.0)

        chosen = [first]
        for setup in others:
            trials = list(_staircase(setup, tried))
            in_time = [trial for trial in trials if trial.time <= 1]
            if in_time:
                setup = min(in_time, key=lambda trial: (trial.error, trial.time)).setup
            elif trials:
                setup = min(trials, key=lambda trial: trial.time).setup
            chosen.append(setup)
    return chosen


def _staircase(setup: Setup, tried: Callable[[Setup], Trial]) -> Iterator[Trial]:
    """Walks along the edge of the budget: larger maps while there is time, and else fewer taps."""
    kind, size = TECHNIQUES[setup.settings.technique], setup.settings.shadow.map_size
    if kind.progressive:
        return
    efforts, sizes = [*(kind.efforts or [""])], [round(size * scale) for scale in MAP_SCALES]
    while efforts and sizes:
        try:
            trial = tried(_varied(setup, efforts[-1], sizes[0]))
        except (InputError, UnavailableError):  # past a limit of the settings, driver or console
            sizes.pop(0)
            continue
        yield trial
        if trial.time <= 1:
            sizes.pop(0)
        else:
            efforts.pop()


def _varied(setup: Setup, effort: str, map_size: int) -> Setup:
    suffix = f":{effort}" * bool(effort) + f":shadow.map_size={map_size}"
    settings = parse_setup(setup.settings.technique + suffix, setup.settings).settings
    return Setup(setup.label + suffix, settings)


def verdict(rows: Sequence[Mapping[str, Any]]) -> str:
    """One sentence on the figures of such a comparison. Over several scenes it takes the means."""
    by_setup: dict[str, list[Mapping[str, Any]]] = {}
    for row in rows:
        if not row["is_truth"] and row["penumbra_error"] is not None:
            by_setup.setdefault(row["chosen_for"], []).append(row)
    if not by_setup:
        return "Too few pixels lie in a penumbra to tell which set-up is truest."

    def mean(name: str, key: str) -> float:
        return fmean(row[key] for row in by_setup[name])

    def described(name: str) -> str:
        labels = {row["label"] for row in by_setup[name]}
        figures = f"{mean(name, 'penumbra_error'):.4f} in {mean(name, 'total_ms'):.1f} ms"
        return f"{labels.pop() if len(labels) == 1 else name} ({figures})"

    first = next(iter(by_setup))
    allowed = _TIE * mean(first, "total_ms")
    in_time = [name for name in by_setup if mean(name, "total_ms") <= allowed]
    best, *others = sorted(in_time, key=lambda name: mean(name, "penumbra_error"))
    rest = f"ahead of {described(others[0])}" if others else "as no other is that quick"
    return f"In the time of {first}, the least penumbra error is that of {described(best)}, {rest}."
