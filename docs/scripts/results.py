"""Prints the errors whose means are in docs/results.md.

usage: results.py FOLDER [BACKEND]    error on the scene files in FOLDER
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

ACCURACY = Path(__file__).parents[2] / "tests/accuracy"
SETUPS = (
    "jfa-sweep",
    "jfa-sweep:no-layers",
    "jfa-sweep:no-flood",
    "pcss",
    "smrt",
    "moments",
    "jfa:scene",
    "jfa-eye",
    "hard",
)
ERRORS = "penumbra_error", "worst_patch"


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" + "|--:" * (len(cells) - 1) + "|")


def figures_on(
    scene: Path, labels: tuple[str, ...], backend: str, rounds: int, suffix: str = ".truth.npz"
) -> dict[str, Any]:
    """By label. The set-ups take turns at being timed."""
    stored = np.load(scene.with_suffix(suffix))
    truth = Truth(stored["visibility"].astype(np.float32), stored["scored"])
    shot, base = Request(scene).open()
    view = {"image.view": "visibility", "image.size": truth.scored.shape[::-1]}
    base = changed(base, view | {"image.backend": backend})
    figures: dict[str, Any] = {}
    with offline.studio(shot, base) as (renderer, gpu_scene):
        for setup in parse_setups(labels, base) * max(rounds, 1):
            seen = offline.finished(renderer, gpu_scene, shot, setup.settings, exact=True)
            if setup.label not in figures:
                errors = {name: getattr(truth, name)(seen) for name in ERRORS}
                figures[setup.label] = errors | {"times": []}
            if rounds:
                figures[setup.label]["times"].append(time_frame(renderer, gpu_scene, shot).total_ms)
    return figures


def table(folder: Path, backend: str) -> None:
    paths = sorted(folder.glob("*.toml"))
    scenes = [figures_on(path, SETUPS, backend, 0) for path in paths]
    header("set-up", "mean", *(path.stem for path in paths), "worst patch")
    for label in SETUPS:
        errors = [scene[label]["penumbra_error"] for scene in scenes]
        worst = fmean(scene[label]["worst_patch"] for scene in scenes)
        cells = f"**{fmean(errors):.4f}**", *(f"{each:.4f}" for each in errors), f"{worst:.3f}"
        row(f"`{label}`", *cells)


def main(*arguments: str) -> None:
    print(headless().name)
    backend = next((each for each in arguments if each in BACKENDS), "auto")
    folders = [Path(each) for each in arguments if each not in BACKENDS]
    for folder in folders or (ACCURACY, ACCURACY / "layers"):
        table(folder, backend)


if __name__ == "__main__":
    main(*sys.argv[1:])
