"""Lays out the report's plots. page/plot.svg draws them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Row = Mapping[str, Any]  # an entry's figures


@dataclass(frozen=True)
class Axis:
    """One axis of a plot, with its ticks."""

    title: str
    ticks: Sequence[float]  # ascending; the first and last are its ends
    logarithmic: bool

    def share(self, value: float) -> float:
        """How far along the axis the value lies."""
        scale = math.log if self.logarithmic else float
        low, high = scale(self.ticks[0]), scale(self.ticks[-1])
        return (scale(max(value, self.ticks[0])) - low) / (high - low)


@dataclass(frozen=True)
class Plot:
    """Series of labelled points between two axes."""

    title: str
    x: Axis
    y: Axis
    series: Mapping[str, Sequence[tuple[float, float, str]]]  # by name: x, y and a label


def plots(rows: Sequence[Row]) -> list[Plot]:
    judged = [row for row in rows if not row["is_truth"] and row["penumbra_error"] is not None]
    flooded = [row for row in judged if row["pass_count"]]
    result = []
    if judged:
        time = _log_axis("shadow time, ms", [row["shadow_ms"] for row in judged])
        result.append(_plot("Error against time", judged, "shadow_ms", time))
    if flooded:
        most = max(row["pass_count"] for row in flooded)
        passes = Axis("flood passes", range(most + 2), logarithmic=False)
        result.append(_plot("Error against pass count", flooded, "pass_count", passes))
    return result


def _plot(title: str, rows: Sequence[Row], key: str, x: Axis) -> Plot:
    """Set-ups that differ only in their pass count share a line."""
    series = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["pass_count"] or 0):
        name = ":".join(part for part in row["label"].split(":") if not part.isdigit())
        series[name].append((row[key], row["penumbra_error"], row["label"]))
    error = _log_axis("penumbra error", [row["penumbra_error"] for row in rows])
    return Plot(title, x, error, series)


def _log_axis(title: str, values: Sequence[float]) -> Axis:
    ticks = [digit * 10.0**power for power in range(-4, 8) for digit in (1, 2, 5)]
    first = max(sum(tick <= min(values) for tick in ticks) - 1, 0)
    last = max(sum(tick <= max(values) for tick in ticks), first + 1)
    return Axis(title, ticks[first : last + 1], logarithmic=True)
