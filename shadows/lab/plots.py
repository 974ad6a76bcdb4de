"""The report's plots, as SVG that takes its colours from the page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from shadows.lab.figures import figure_bytes, styled
from shadows.techniques import DEFAULT

Row = Mapping[str, Any]  # an entry's figures

_INK = "#808081"  # stands for the page's own colour of text
_OURS, _OTHERS = "#e8452c", ("C0", "C2", "C4", "C8", "C9", "C5", "C6", "#f2a900", "#34495e")
_STYLE: dict[Any, Any] = {
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"), _INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), _INK),
    "axes.grid": True,
    "grid.alpha": 0.2,
}
_COSTS = {
    "total_ms": ("time", "maps and shadow, ms"),
    "taps_per_pixel": ("taps", "texture reads per pixel"),
    "megabytes": ("memory", "MiB of targets"),
    "pass_count": ("pass count", "flood passes"),
}


class Point(NamedTuple):
    """One set-up on a plot. Its error bar runs from `low` to `high`, along x."""

    x: float
    y: float
    low: float
    high: float


def plots(rows: Sequence[Row]) -> dict[str, str]:
    """By title. Over several scenes, the plots of their means come first."""
    with styled(_STYLE):
        return _plots(rows)


def _plots(rows: Sequence[Row]) -> dict[str, str]:
    judged = [row for row in rows if not row["is_truth"] and row["penumbra_error"]]
    scenes = list(dict.fromkeys(row["scene"] for row in judged))
    names = list(dict.fromkeys(map(_series, judged)))
    mean = f", mean of {len(scenes)} scenes" * (len(scenes) > 1)
    charts = {f"Error against {_COSTS[key][0]}{mean}": _plot(judged, key, names) for key in _COSTS}
    charts[f"Worst patch against time{mean}"] = _plot(judged, "total_ms", names, "worst_patch")
    for scene in scenes if mean else ():
        own = [row for row in judged if row["scene"] == scene]
        charts[f"Error against time, {scene}"] = _plot(own, "total_ms", names)
    return {title: svg for title, svg in charts.items() if svg}


def pareto_front(points: Sequence[Point]) -> list[Point]:
    """The points that no other beats on both axes."""
    front: list[Point] = []
    for point in sorted(points):
        if not front or point.y < front[-1].y:
            front.append(point)
    return front


def _series(row: Row) -> str:
    """A technique's budgets and pass counts share a line."""
    return str(row["technique"] + ":xbox" * row["xbox"])


def _color(name: str, names: Sequence[str]) -> str:
    """The default technique has one of its own, and none is the Pareto front's grey."""
    others = [each for each in names if each != DEFAULT]
    return _OURS if name == DEFAULT else _OTHERS[others.index(name) % len(_OTHERS)]


def _plot(
    rows: Sequence[Row], key: str, names: Sequence[str], error: str = "penumbra_error"
) -> str:
    by_label, series = defaultdict(list), defaultdict(list)
    for row in filter(lambda row: row[key] and row[error], rows):
        bar = row["total_quartiles_ms"] if key == "total_ms" else (row[key], row[key])
        by_label[_series(row), row["label"]].append((row[key], row[error], *bar))
    for (name, _), each in by_label.items():
        series[name].append(Point(*map(fmean, zip(*each, strict=True))))
    if (
        len({point.x for points in series.values() for point in points}) < 2
    ):  # it would show nothing
        return ""
    figure, is_cost = Figure((4.8, 4.0), layout="constrained"), key != "pass_count"
    axes = figure.add_subplot(xlabel=_COSTS[key][1], ylabel=error.replace("_", " "), yscale="log")
    every = [point for points in series.values() for point in points]
    axes.set_ylim(min(p.y for p in every) / 1.5, max(p.y for p in every) * 1.5)
    if is_cost:
        axes.set_xlim(min(p.low for p in every) / 1.5, max(p.high for p in every) * 1.5)
        axes.set_xscale("log")
        front = pareto_front(every)
        xs, ys = [p.x for p in front], [p.y for p in front]
        axes.step(xs, ys, "--", where="post", color=_INK, linewidth=1)
    lines = []  # the legend is given them, or it would skip a name that starts with _
    for name, points in series.items():
        x, y, low, high = zip(*sorted(points), strict=True)
        lines += axes.plot(x, y, "o-", color=_color(name, names), markersize=4)
        axes.hlines(y, low, high, color=_color(name, names))
    for axis in (axes.xaxis, axes.yaxis):
        is_log = axis.get_scale() == "log"
        least, most = axis.get_view_interval()
        subs = (1,) if most > 300 * least else (1, 3) if most > 30 * least else (1, 2, 5)
        axis.set_major_locator(
            LogLocator(subs=subs) if is_log else MaxNLocator(integer=True, min_n_ticks=1)
        )
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())
    figure.legend(
        lines, series, loc="outside lower center", ncols=4, frameon=False, columnspacing=1
    )
    svg = figure_bytes(figure, "svg", transparent=True).decode()
    return svg[svg.index("<svg") :].replace(_INK, "currentColor")
