"""Lays out the report's plots. page/plot.svg draws them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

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


class Point(NamedTuple):
    """One set-up on a plot. Its error bar runs from `low` to `high`, along x."""

    x: float
    y: float
    label: str
    low: float
    high: float


@dataclass(frozen=True)
class Plot:
    """Series of labelled points between two axes."""

    title: str
    x: Axis
    y: Axis
    series: Mapping[str, Sequence[Point]]
    front: Sequence[Point] = ()  # those that no other point beats on both axes


def plots(rows: Sequence[Row]) -> list[Plot]:
    """Over several scenes, the plots of their means come first, and then one for each scene."""
    judged = [row for row in rows if not row["is_truth"] and row["penumbra_error"] is not None]
    scenes = list(dict.fromkeys(row["scene"] for row in judged))
    mean = f", mean of {len(scenes)} scenes" * (len(scenes) > 1)
    charts = [
        _plot(f"Error against time{mean}", judged, "total_ms", "maps and shadow, ms"),
        _plot(f"Error against taps{mean}", judged, "taps_per_pixel", "texture reads per pixel"),
        _plot(f"Error against memory{mean}", judged, "megabytes", "MiB of targets"),
        _plot(f"Error against pass count{mean}", judged, "pass_count", "flood passes"),
    ]
    for scene in scenes if mean else ():
        own = [row for row in judged if row["scene"] == scene]
        charts.append(_plot(f"Error against time, {scene}", own, "total_ms", "maps and shadow, ms"))
    return [chart for chart in charts if chart]


def pareto_front(points: Sequence[Point]) -> list[Point]:
    front: list[Point] = []
    for point in sorted(points):
        if not front or point.y < front[-1].y:
            front.append(point)
    return front


def _plot(title: str, rows: Sequence[Row], key: str, caption: str) -> Plot | None:
    """A technique's budgets and pass counts share a line."""
    by_label, series = defaultdict(list), defaultdict(list)
    for row in filter(lambda row: row[key], rows):
        bar = row["total_quartiles_ms"] if key == "total_ms" else (row[key], row[key])
        name = row["technique"] + ":xbox" * row["xbox"]
        by_label[name, row["label"]].append((row[key], row["penumbra_error"], *bar))
    for (name, label), each in by_label.items():
        x, y, low, high = map(fmean, zip(*each, strict=True))
        series[name].append(Point(x, y, label, low, high))
    points = [point for each in series.values() for point in each]
    if not points:
        return None
    lines = {name: sorted(each) for name, each in series.items()}
    error = _log_axis("penumbra error", [point.y for point in points])
    if key == "pass_count":
        counts = Axis(caption, range(int(max(points).x) + 2), logarithmic=False)
        return Plot(title, counts, error, lines)
    cost = _log_axis(caption, [end for point in points for end in (point.low, point.high)])
    return Plot(title, cost, error, lines, pareto_front(points))


def _log_axis(title: str, values: Sequence[float]) -> Axis:
    ticks = [digit * 10.0**power for power in range(-4, 8) for digit in (1, 2, 5)]
    first = max(sum(tick <= min(values) for tick in ticks) - 1, 0)
    last = max(sum(tick <= max(values) for tick in ticks), first + 1)
    return Axis(title, ticks[first : last + 1], logarithmic=True)
