"""Prints the tables of docs/results.md.

usage: results.py FOLDER [BACKEND]    error and cost on the scene files in FOLDER
       results.py [BACKEND]           error on the scenes of tests/accuracy
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from shadows.formats.request import Request
from shadows.gpu.context import headless
from shadows.lab.comparison import compare_setups
from shadows.lab.metrics import Truth
from shadows.lab.setups import parse_setups
from shadows.render import offline
from shadows.settings import BACKENDS, changed
from shadows.techniques import BASELINE

ACCURACY = Path(__file__).parents[2] / "tests/accuracy"
SETUPS = [
    *(
        "jfa-sweep:fast:no-layers",
        "jfa-sweep:fast",
        "jfa-sweep",
        "jfa-sweep:no-layers",
        "jfa-sweep:best",
    ),
    *("pcss:16/32", "pcss", "pcss:64/128", "smrt:36/6", "smrt", "smrt:144/16"),
    *("moments:shadow.map_size=1024", "moments", "jfa:scene", "jfa-eye", "hard"),
]
SIZE, ROUNDS = (960, 540), 5


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" + "|--:" * (len(cells) - 1) + "|")


def against_ray_tracing(scenes: list[Path], backend: str) -> None:
    figures: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for scene in scenes:
        shot, base = Request(scene).open()
        view = {"image.size": SIZE, "image.view": "visibility", "image.backend": backend}
        base = changed(base, view)
        for entry in compare_setups(shot, base, parse_setups(SETUPS, base), rounds=ROUNDS).entries:
            figures[entry.label].append(entry.figures())

    def mean(label: str, key: str) -> float:
        return fmean(each[key] for each in figures[label])

    header(
        "set-up",
        "mean",
        *(scene.stem for scene in scenes),
        "worst patch",
        "flicker",
        "without history",
    )
    for label in SETUPS:
        errors = (f"{each['penumbra_error']:.4f}" for each in figures[label])
        overall, flicker = mean(label, "penumbra_error"), mean(label, "flicker")
        patch, alone = mean(label, "worst_patch"), mean(label, "flicker_without_history")
        row(
            f"`{label}`",
            f"**{overall:.4f}**",
            *errors,
            f"{patch:.3f}",
            f"{flicker:.4f}",
            f"{alone:.4f}",
        )
    header("set-up", "maps, ms", "shadow, ms", "both, ms", f"× `{BASELINE}`", "taps a pixel", "MiB")
    for label in SETUPS:
        total, spread = mean(label, "total_ms"), mean(label, "total_spread_ms")
        row(
            f"`{label}`",
            *(f"{mean(label, key):.0f}" for key in ("maps_ms", "shadow_ms")),
            f"{total:.0f} ± {spread / 2:.0f}",
            f"**{total / mean(BASELINE, 'total_ms'):.2f}**",
            *(f"{mean(label, key):.0f}" for key in ("taps_per_pixel", "megabytes")),
        )


def figures_on(scene: Path, label: str, backend: str) -> dict[str, Any]:
    stored = np.load(scene.with_suffix(".truth.npz"))
    truth = Truth(stored["visibility"].astype(np.float32), stored["scored"])
    shot, base = Request(scene).open()
    view = {"image.view": "visibility", "image.size": truth.scored.shape[::-1]}
    (setup,) = parse_setups([label], changed(base, view | {"image.backend": backend}))
    (seen,) = offline.pictures([(shot, setup.settings)], exact=True)
    return truth.figures(seen)


def against_stored_truth(folder: Path, backend: str) -> None:
    scenes = sorted(folder.glob("*.toml"))
    header("set-up", "mean", *(scene.stem for scene in scenes), "worst patch")
    for label in (
        "jfa-sweep",
        "jfa-sweep:no-layers",
        "pcss",
        "smrt",
        "moments",
        "jfa",
        "jfa-eye",
        "hard",
    ):
        figures = [figures_on(scene, label, backend) for scene in scenes]
        errors = [each["penumbra_error"] for each in figures]
        cells = [f"**{fmean(errors):.4f}**", *(f"{each:.4f}" for each in errors)]
        row(f"`{label}`", *cells, f"{fmean(each['worst_patch'] for each in figures):.3f}")


def main(*arguments: str) -> None:
    print(headless().name)
    backend = next((each for each in arguments if each in BACKENDS), "auto")
    folders = [Path(each) for each in arguments if each not in BACKENDS]
    for folder in folders:
        against_ray_tracing(sorted(folder.glob("*.toml")), backend)
    for folder in () if folders else (ACCURACY, ACCURACY / "layers"):
        against_stored_truth(folder, backend)


if __name__ == "__main__":
    main(*sys.argv[1:])
