"""Prints the tables of error and time in docs/results.md. Its argument is the backend to time."""

import sys
from functools import partial
from pathlib import Path

import numpy as np

from shadows import render
from shadows.gpu.context import headless
from shadows.lab.bench import bench
from shadows.lab.metrics import Truth
from shadows.lab.setups import parse_setups
from shadows.render import offline
from shadows.render.request import Request
from shadows.scene.scene import builtin_scenes
from shadows.settings import changed, schedule

SCENES = sorted((Path(__file__).parents[2] / "tests/accuracy").glob("*.toml"))
SETUPS = [
    *("hard", "pcf", "pcss:16/32", "pcss", "pcss:64/128", "jfa:nearest", "jfa", "jfa:xbox"),
    *("jfa-sweep:no-flood", "jfa-sweep:fast", "jfa-sweep", "jfa-sweep:best"),
]
ROUNDS = 11
SEVEN_PASSES = {"flood.steps": schedule(7)}  # the default, which the cut-off lesson changes


def errors_on(scene: Path, labels: list[str]) -> list[float]:
    stored = np.load(scene.with_suffix(".truth.npz"))
    truth = Truth(stored["visibility"].astype(np.float32), stored["scored"])
    shot, base = Request(scene).open()
    view = {"image.view": "visibility", "image.size": truth.scored.shape[::-1]}
    setups = parse_setups(labels, changed(base, view))
    seen = (offline.draw([shot], setup.settings, exact=True)[0] for setup in setups)
    return [truth.penumbra_error(each) or 0.0 for each in seen]


def times(scene: Path | str, labels: list[str], backend: str) -> list[float]:
    shot, base = Request(scene).open()
    base = changed(base, {"image.size": (1920, 1080), "image.backend": backend} | SEVEN_PASSES)
    return [result["shadow_ms"] for result in bench(shot, parse_setups(labels, base), ROUNDS)]


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" + "|--:" * (len(cells) - 1) + "|")


def error_table() -> None:
    header("set-up", "mean", *(scene.stem for scene in SCENES))
    labels = [*SETUPS, "reference"]
    table = np.array([errors_on(scene, labels) for scene in SCENES]).T
    for label, errors in zip(labels, table, strict=True):
        row(f"`{label}`", f"**{np.mean(errors):.4f}**", *(f"{each:.4f}" for each in errors))


def time_table(backend: str) -> None:
    header(f"set-up ({backend})", "mean ms", "× `pcss`", "worst scene, × `pcss`")
    labels = [label for label in SETUPS if backend == "fragment" or "xbox" not in label]
    ms = np.array([times(scene, labels, backend) for scene in SCENES]).T
    pcss = ms[labels.index("pcss")]
    for label, own in zip(labels, ms, strict=True):
        ratio, worst = own.mean() / pcss.mean(), (own / pcss).max()
        row(f"`{label}`", f"{own.mean():.0f}", f"**{ratio:.2f}**", f"{worst:.2f}")


def builtin_table(backend: str) -> None:
    labels = ["pcss", "jfa", "jfa-sweep"]
    header("scene", *(f"`{x}` error" for x in labels), *(f"`{x}` × `pcss`" for x in labels[1:]))
    for scene in builtin_scenes():
        seen = partial(render, scene, view="visibility", settings=SEVEN_PASSES)
        truth = Truth(seen(technique="reference"), render(scene, view="scored")[..., 0] > 0)
        errors = [truth.penumbra_error(seen(technique=label)) for label in labels]
        pcss, *others = times(scene, labels, backend)
        row(f"`{scene}`", *(f"{x:.4f}" for x in errors), *(f"{x / pcss:.2f}" for x in others))


def main(backend: str = "fragment") -> None:
    print(headless().name)
    if backend == "fragment":  # errors are drawn on `auto`, so once is enough
        error_table()
    time_table(backend)
    builtin_table(backend)


if __name__ == "__main__":
    main(*sys.argv[1:])
