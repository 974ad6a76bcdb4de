"""Prints the tables of docs/results.md.

usage: results.py FOLDER [BACKEND]    error and cost on the scene files in FOLDER
       results.py [BACKEND]           error on the scenes of tests/accuracy

Beside each scene lies its truth, as NAME.truth.npz.
"""

import sys
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from shadows.formats.request import Request
from shadows.gpu.context import headless
from shadows.lab.bench import time_frame
from shadows.lab.metrics import Truth
from shadows.lab.setups import parse_setups
from shadows.pipeline import offline
from shadows.settings import BACKENDS, changed
from shadows.techniques import BASELINE

ACCURACY = Path(__file__).parents[2] / "tests/accuracy"
SETUPS = (
    "jfa-sweep",
    "jfa-sweep:no-layers",
    "pcss",
    "smrt",
    "moments",
    "jfa:scene",
    "jfa-eye",
    "hard",
)
BUDGETS = (
    "jfa-sweep:fast",
    "jfa-sweep:best",
    "pcss:shadow.map_size=1280",
    "pcss:64/128",
    "smrt:144/16",
)
ROUNDS = 3


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" + "|--:" * (len(cells) - 1) + "|")


def figures_on(scene: Path, labels: tuple[str, ...], backend: str, rounds: int) -> dict[str, Any]:
    """By label. The set-ups take turns at being timed."""
    stored = np.load(scene.with_suffix(".truth.npz"))
    truth = Truth(stored["visibility"].astype(np.float32), stored["scored"])
    shot, base = Request(scene).open()
    view = {"image.view": "visibility", "image.size": truth.scored.shape[::-1]}
    base = changed(base, view | {"image.backend": backend})
    figures: dict[str, Any] = {}
    with offline.studio(shot, base) as (renderer, gpu_scene):
        for setup in (setups := parse_setups(labels, base)):
            seen = offline.finished(renderer, gpu_scene, shot, setup.settings, exact=True)
            figures[setup.label] = truth.figures(seen) | {"times": []}
        for setup in list(setups) * rounds:
            renderer.configure(setup.settings)
            renderer.draw(gpu_scene, shot)  # which makes its targets
            times = time_frame(renderer, gpu_scene, shot)
            figures[setup.label]["times"].append(times.total_ms)
    return figures


def table(folder: Path, labels: tuple[str, ...], backend: str, rounds: int) -> None:
    paths = sorted(folder.glob("*.toml"))
    scenes = [figures_on(path, labels, backend, rounds) for path in paths]

    def milliseconds(label: str) -> float:
        return fmean(float(np.median(scene[label]["times"])) for scene in scenes)

    timed = ["ms", f"× `{BASELINE}`"] * bool(rounds)
    header("set-up", "mean", *(path.stem for path in paths), "worst patch", *timed)
    for label in labels:
        errors = [scene[label]["penumbra_error"] for scene in scenes]
        cells = [f"**{fmean(errors):.4f}**", *(f"{each:.4f}" for each in errors)]
        cells.append(f"{fmean(scene[label]['worst_patch'] for scene in scenes):.3f}")
        if rounds:
            own = milliseconds(label)
            cells += [f"{own:.0f}", f"**{own / milliseconds(BASELINE):.2f}**"]
        row(f"`{label}`", *cells)


def main(*arguments: str) -> None:
    print(headless().name)
    backend = next((each for each in arguments if each in BACKENDS), "auto")
    folders = [Path(each) for each in arguments if each not in BACKENDS]
    for folder in folders:
        table(folder, (*SETUPS, *BUDGETS), backend, ROUNDS)
    for folder in () if folders else (ACCURACY, ACCURACY / "layers"):
        table(folder, SETUPS, backend, 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
