"""Prints the tables of error and time in docs/results.md. Its argument is the backend."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from shadows import offline
from shadows.config import changed
from shadows.gpu.context import headless
from shadows.lab.bench import bench
from shadows.lab.metrics import Truth
from shadows.lab.setups import parse_setups
from shadows.request import Request

SCENES = sorted((Path(__file__).parents[2] / "tests/accuracy").glob("*.toml"))
SETUPS = [
    *("hard", "pcf", "pcss:16/32", "pcss", "pcss:64/128", "jfa:nearest", "jfa", "jfa:xbox"),
    *("jfa-sweep:no-flood", "jfa-sweep:fast", "jfa-sweep", "jfa-sweep:best"),
]
ROUNDS = 7


def error(scene: Path, label: str) -> float:
    stored = np.load(scene.with_suffix(".truth.npz"))
    truth = Truth(stored["visibility"].astype(np.float32), stored["scored"])
    shot, base = Request(scene).open()
    view = {"image.view": "visibility", "image.size": truth.scored.shape[::-1]}
    (setup,) = parse_setups([label], changed(base, view))
    return truth.penumbra_error(offline.draw([shot], setup.settings, exact=True)[0]) or 0.0


def times(scene: Path | str, labels: list[str], backend: str) -> list[dict[str, Any]]:
    shot, base = Request(scene).open()
    base = changed(base, {"image.size": (1920, 1080), "image.backend": backend})
    return bench(shot, parse_setups(labels, base), ROUNDS)


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main(backend: str = "fragment") -> None:
    print(f"{backend} shaders on {headless().name}\n")
    row("set-up", "mean", *(scene.stem for scene in SCENES))
    print("|---" + "|--:" * (len(SCENES) + 1) + "|")
    for label in [*SETUPS, "reference"]:
        errors = [error(scene, label) for scene in SCENES]
        row(f"`{label}`", f"**{np.mean(errors):.4f}**", *(f"{each:.4f}" for each in errors))

    labels = [label for label in SETUPS if backend == "fragment" or "xbox" not in label]
    runs = [times(scene, labels, backend) for scene in [*SCENES, "showcase"]]
    ms = np.array([[result["shadow_ms"] for result in run] for run in runs]).T
    print()
    row("set-up", "mean ms", "× `pcss`", "worst scene, × `pcss`", "showcase ms", "× `pcss`")
    print("|---" + "|--:" * 5 + "|")
    pcss = ms[labels.index("pcss")]
    for label, own in zip(labels, ms, strict=True):
        mean, ratios = own[:-1].mean(), own / pcss
        suite = f"{mean:.0f}", f"**{mean / pcss[:-1].mean():.2f}**", f"{ratios[:-1].max():.2f}"
        row(f"`{label}`", *suite, f"{own[-1]:.0f}", f"{ratios[-1]:.2f}")
    print("\nThe showcase:", runs[-1][labels.index("jfa-sweep")])


if __name__ == "__main__":
    main(*sys.argv[1:])
