"""Draws docs/images/curves.svg, and prints the table beside it in docs/results.md.

usage: curves.py FOLDER

Beside each scene file in FOLDER lies its truth at 1920×1080, as NAME.1080.npz.
"""

import sys
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from results import figures_on, header, row

from shadows.gpu.context import headless
from shadows.lab.plots import Point, pareto_front, plots
from shadows.techniques import DEFAULT, TECHNIQUES

PICTURE = Path(__file__).parents[1] / "images/curves.svg"
MAP_SIZES = 1024, 2048, 3072
SHIPPED = "pcss:8/8", "pcss:16/16", "pcss:17/34", "smrt:1/6", "smrt:7/8"  # by engines
SETUPS = (
    *(f"{DEFAULT}:{each}" for each in ("fast", "no-layers", "default", "best")),
    *SHIPPED,
    *("pcss:32/64", "pcss:128/256", "smrt:36/6", "smrt:72/8", "smrt:144/16", "moments"),
)
ROUNDS = 2


def measured(folder: Path) -> list[dict[str, Any]]:
    """A row for each set-up on each size of map, with the means of the scenes."""
    labels = tuple(f"{each}:shadow.map_size={size}" for each in SETUPS for size in MAP_SIZES)
    paths = sorted(folder.glob("*.toml"))
    scenes = [figures_on(path, labels, "auto", ROUNDS, ".1080.npz") for path in paths]
    return [
        {
            "label": label,
            "technique": label.partition(":")[0],
            "total_ms": fmean(min(scene[label]["times"]) for scene in scenes),
            "penumbra_error": fmean(scene[label]["penumbra_error"] for scene in scenes),
            "worst_patch": fmean(scene[label]["worst_patch"] for scene in scenes),
        }
        for label in labels
    ]


def front_of(rows: list[dict[str, Any]], technique: str) -> list[dict[str, Any]]:
    """Its set-ups that none of its own beats in both time and error, the quickest first."""
    own = {
        Point(each["total_ms"], each["penumbra_error"], 0, 0): each
        for each in rows
        if each["technique"] == technique
    }
    return [own[point] for point in pareto_front(list(own))]


def main(folder: str) -> None:
    print(headless().name)
    rows = measured(Path(folder))
    fronts = {name: front_of(rows, name) for name in TECHNIQUES}
    ours = np.log([(each["penumbra_error"], each["total_ms"]) for each in fronts[DEFAULT]])[::-1]
    header("set-up", "maps", "error", "worst patch", "ms", "× the sweep's time at that error")
    for each in rows:
        setup, _, size = each["label"].partition(":shadow.map_size=")
        if each in fronts[each["technique"]] or (setup in SHIPPED and size == "2048"):
            # Past the ends of its curve, the sweep is charged its quickest set-up.
            ratio = each["total_ms"] / np.exp(np.interp(np.log(each["penumbra_error"]), *ours.T))
            figures = f"{each['penumbra_error']:.4f}", f"{each['worst_patch']:.3f}"
            row(f"`{setup}`", size, *figures, f"{each['total_ms']:.0f}", f"{ratio:.2f}")

    unused = dict.fromkeys(("taps_per_pixel", "megabytes", "pass_count", "xbox", "is_truth"), False)
    shown = [
        each | unused | {"scene": "", "total_quartiles_ms": [each["total_ms"]] * 2}
        for front in fronts.values()
        for each in front
    ]
    svg = plots(shown)["Error against time"]
    PICTURE.write_text(svg.replace("currentColor", "#808080"), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
