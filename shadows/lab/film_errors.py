"""Each frame's error in a film, and the frames in which it pops."""

import io
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from shadows.errors import InputError
from shadows.files import check_writable
from shadows.gpu.scene import GpuScene
from shadows.lab.metrics import Truth
from shadows.lab.tables import csv_bytes
from shadows.pipeline.composite import Compositor, plain
from shadows.pipeline.truth import Fractions, truth_settings, weights_of
from shadows.scene.scene import Shot
from shadows.settings import Settings, changed

JUMP = 0.1  # of visibility
_POP_RATIO = 2.0
_LEAST_POP = 1e-5  # a smaller mean change is the rounding of a picture that stands still
_VISIBILITY = {"image.view": "visibility"}


def plot_path(table: Path) -> Path:
    return table.with_suffix(".svg")


def check_output(table: Path) -> None:
    if table.suffix.lower() != ".csv":
        raise InputError(f"--errors: {table}: its name must end in .csv")
    check_writable(table)
    check_writable(plot_path(table))


def pops(changes: Sequence[float | None]) -> list[bool]:
    """Which changes are more than twice as large as both their neighbours."""
    known = [np.nan if change is None else change for change in changes]
    padded = np.array([np.nan, *known, np.nan])
    beside = np.fmax(padded[:-2], padded[2:])
    return list(map(bool, padded[1:-1] > np.maximum(_POP_RATIO * beside, _LEAST_POP)))


class FilmErrors:
    """Draws each set-up's visibility frame by frame, and holds it against the truth."""

    def __init__(self, gpu_scene: GpuScene, labels: Sequence[str]) -> None:
        self._held = ExitStack()
        self._truth, self._scored = (self._held.enter_context(Compositor(gpu_scene)) for _ in "ab")
        self._own = {
            n: self._held.enter_context(Compositor(gpu_scene, moving=True)) for n in labels
        }
        self._last: dict[str, tuple[Fractions, Fractions]] = {}  # errors and their weights
        self.rows: dict[str, list[dict[str, Any]]] = {}

    def add(self, shot: Shot, base: Settings, setups: Mapping[str, Settings]) -> None:
        """Measures the next frame. A truth among the set-ups is left out."""
        true = changed(truth_settings(base), _VISIBILITY)
        scored = changed(true, {"shadow.technique": "hard", "image.view": "scored"})
        weights = weights_of(self._scored.picture(shot, scored))
        truth = Truth(self._truth.picture(shot, true, exact=True), weights)
        for label, settings in setups.items():
            if settings.technique == true.technique:
                continue
            seen = self._own[label].picture(shot, changed(plain(settings), _VISIBILITY), exact=True)
            row = {name: getattr(truth, name)(seen) for name in ("penumbra_error", "worst_patch")}
            row |= self._change(label, seen - truth.visibility, weights)
            self.rows.setdefault(label, []).append(row)

    def files(self, table: Path) -> dict[Path, bytes]:
        for rows in self.rows.values():
            for row, is_pop in zip(rows, pops([row["change"] for row in rows]), strict=True):
                row["pop"] = int(is_pop)
        flat = [
            {"setup": label, "frame": number, **row}
            for label, rows in self.rows.items()
            for number, row in enumerate(rows)
        ]
        return {table: csv_bytes(flat), plot_path(table): self._plot()}

    def _change(self, label: str, errors: Fractions, weights: Fractions) -> dict[str, Any]:
        last, self._last[label] = self._last.get(label), (errors, weights)
        if last is None or not (both := np.minimum(weights, last[1])).any():
            return {"change": None, "jumps": None}
        change = np.abs(errors - last[0])
        return {
            "change": float(np.average(change, weights=both)),
            "jumps": float(np.average(change > JUMP, weights=both)),
        }

    @rc_context({"text.parse_math": False, "axes.grid": True, "grid.alpha": 0.25})
    def _plot(self) -> bytes:
        figure = Figure((8, 5), layout="constrained")
        upper, lower = figure.subplots(2, sharex=True)
        for rows in self.rows.values():
            errors, changes = (
                np.array([r[k] for r in rows], float) for k in ("penumbra_error", "change")
            )
            (line,) = upper.plot(errors)
            lower.plot(changes, color=line.get_color())
            popped = [number for number, row in enumerate(rows) if row["pop"]]
            lower.plot(popped, changes[popped], "o", color=line.get_color(), markeredgecolor="red")
        upper.set(ylabel="penumbra error", ylim=(0, None))
        lower.set(ylabel="change of error", xlabel="frame; a dot marks a pop", ylim=(0, None))
        if self.rows:  # named outright, or matplotlib would skip a name that starts with _
            upper.legend(upper.lines, self.rows, frameon=False)
        figure.savefig(file := io.BytesIO(), format="svg", metadata={"Date": None})
        return file.getvalue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._held.close()
