"""The pixel inspector's diagram: the light as it is, as it is believed to be, and the map."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from scipy.spatial import ConvexHull, KDTree

from shadows.lab.figures import figure_bytes, styled
from shadows.lab.inspection import Depths, Inspection, LightPoints, State
from shadows.scene.model import Pixels

_GROUND, _INK, _SEED, _JUMP = "#14171c", "#e8ebf0", "#ffc247", "#ff7a59"
_COLORS = to_rgba_array(["#38445a", "#2f9e8f", "#a868d8", "#5a4636", "#fff1c2"])  # by State
_TAP_COLORS = "#5cc8ff", "#4fe0c8", "#d39bff"
_NAMES = "upper layer", "middle layer", "lowest layer", "below the horizon"
_STYLE: dict[Any, Any] = {
    **dict.fromkeys(("figure.facecolor", "axes.facecolor", "legend.facecolor"), _GROUND),
    **{"text.color": _INK, "axes.labelcolor": "#a9b2c0", "axes.edgecolor": "#3a414d"},
    **{"font.size": 9.5, "axes.titlesize": 11, "legend.fontsize": 8, "legend.edgecolor": _GROUND},
}
_PANEL_INCHES, _RASTER = 3.0, 300


def diagram_bytes(seen: Inspection, format: str) -> bytes:
    with styled(_STYLE):
        return figure_bytes(_figure(seen, located=True), format, dpi=130)


def diagram_pixels(seen: Inspection, width: int) -> Pixels:
    """Without the picture, for the window."""
    with styled(_STYLE):
        figure = _figure(seen, located=False)
        figure.set_dpi(width / figure.get_figwidth())
        pixels, (width, height) = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    return np.frombuffer(pixels, np.uint8).reshape(height, width, 4)[..., :3]


def _figure(seen: Inspection, located: bool) -> Figure:
    count = 3 + located + bool(seen.depths)
    figure = Figure((_PANEL_INCHES * count, _PANEL_INCHES + 0.6), layout="constrained")
    panels = figure.subplots(1, count, subplot_kw={"xticks": [], "yticks": []})
    true, believed, ground = panels[located : located + 3]
    if located:
        _picture(panels[0], seen)
    true.set(title=f"The light from here: {seen.truth:.1%}", xlabel=_rays_caption(seen))
    believed.set(title=f"{seen.title}: {seen.visibility:.1%}", xlabel=_belief_caption(seen))
    _light(true, seen.traced, seen)
    _light(believed, seen.believed, seen)
    for x, y in seen.spokes:
        believed.plot((0, x), (0, y), color=_GROUND, linewidth=0.3, alpha=0.6)
    states = set(seen.believed.states.tolist()) - {State.OPEN} if seen.believed else set()
    if states - {State.UPPER}:
        for state in sorted(states):
            believed.plot([], [], "s", color=_COLORS[state], label=_NAMES[state])
        believed.legend(loc="lower left")
    if seen.depths:
        _depths(panels[-1], seen.depths)
    _ground(ground, seen)
    return figure


def _depths(axes: Axes, depths: Depths) -> None:
    """Along the ray from the light, which comes from above, in centimetres over the point."""
    nearest, stored = (100 * (depths.own - each) for each in (depths.nearest, depths.stored))
    step, bias = 100 * depths.step, 100 * depths.bias
    top = max(2.4 * step, 1.3 * bias, min(1.2 * stored, 6 * step))
    for level in np.arange(stored % step - 2 * step, top, step):
        axes.axhline(level, color="#3a414d", linewidth=0.8)
    axes.axhspan(0, bias, color=_TAP_COLORS[0], alpha=0.25, label=f"the bias: {bias:.1f} cm")
    axes.axhline(0, color="white", label="the point")
    for x, level, color, name in (
        (0.35, nearest, _SEED, "first hit"),
        (0.65, stored, _JUMP, "as stored"),
    ):
        marker = "^" if level > top else "o"
        axes.plot(x, min(level, 0.95 * top), marker, color=color, label=f"{name}: {level:z.1f} cm")
    verdict = "; its shadow is lost" if depths.is_lost else "; this is acne" * depths.is_acne
    axes.set(
        xlim=(0, 1),
        ylim=(-2.2 * step - 0.35 * top, top),
        xlabel=f"a half's step is {step:.1f} cm{verdict}",
    )
    axes.set_title(f"Stored depth: {depths.stored:.2f} m")
    axes.legend(loc="lower center", ncols=2, framealpha=0.9, columnspacing=0.8)


def _rays_caption(seen: Inspection) -> str:
    count = len(seen.traced.points)
    return f"{count:,} rays; the dark ones are blocked" if count else "no surface is here"


def _belief_caption(seen: Inspection) -> str:
    if len(seen.spokes):
        return f"{len(seen.spokes)} spokes, each a row of bits"
    if not seen.believed:
        return "one value for the whole light"
    is_edge = seen.believed.points is seen.traced.points
    return "one straight edge, from one seed" if is_edge else f"{len(seen.believed.points)} tests"


def _picture(axes: Axes, seen: Inspection) -> None:
    (x, y), half = seen.pixel, min(seen.picture.shape) / 4
    axes.imshow(seen.picture, cmap="gray", vmin=0, vmax=1)
    axes.plot(x, y, "o", color=_JUMP, markerfacecolor="none", markersize=9, markeredgewidth=1.5)
    axes.set(xlim=(x - half, x + half), ylim=(y + half, y - half), title=f"Pixel {x}, {y}")
    axes.set_xlabel("the visibility round it")


def _light(axes: Axes, light: LightPoints | None, seen: Inspection) -> None:
    """Each place within the rays' outline takes the colour of the nearest point."""
    outline = seen.traced.points
    half = 1.06 * np.abs(outline).max(initial=0) or 1.0
    axes.set(xlim=(-half, half), ylim=(-half, half), aspect="equal", frame_on=False)
    if not len(outline):
        return
    places = np.stack(np.meshgrid(*[np.linspace(-half, half, _RASTER)] * 2), axis=-1)
    shares = np.full((_RASTER, _RASTER, 1), seen.visibility)
    colors = _COLORS[State.OPEN] * shares + _COLORS[State.UPPER] * (1 - shares)
    if light:
        colors = _COLORS[light.states[KDTree(light.points).query(places)[1]]]
    hull = ConvexHull(outline, qhull_options="QJ").equations
    outside = (places @ hull[:, :2].T + hull[:, 2]).max(axis=-1)
    colors[..., 3] = np.clip(0.5 - outside * _RASTER / (2 * half), 0, 1)
    axes.imshow(colors.clip(0, 1), extent=(-half, half, -half, half), origin="lower")


def _ground(axes: Axes, seen: Inspection) -> None:
    where = "picture" if seen.floods_screen else "map" if not seen.view else f"map {seen.view}"
    axes.set(title=f"The {where} round the point".replace("The map ", "Map "), aspect="equal")
    if seen.view is None:
        axes.set_xlabel("no map serves this pixel")
        return
    marks = np.vstack([seen.taps[:, :2], seen.jumps]) - seen.place
    half = max(1.25 * np.abs(marks).max(initial=0), 12, 1.6 * min(seen.reach, 32))
    low, high = (np.maximum(seen.place + way * half, 0).astype(int) for way in (-1, 1))
    part = seen.ground[low[1] : high[1] + 2, low[0] : high[0] + 2]
    extent = low[0], low[0] + part.shape[1], low[1], low[1] + part.shape[0]
    least, span = part.min(), np.ptp(part) + 1e-6
    axes.imshow(
        part, "gray", vmin=least - span / 4, vmax=least + 1.6 * span, extent=extent, origin="lower"
    )
    x, y = seen.place
    for layer in np.unique(seen.taps[:, 2]).astype(int):
        taps = seen.taps[seen.taps[:, 2] == layer, :2].T
        name = f"taps, {_NAMES[layer]}" if seen.taps[:, 2].any() else "taps"
        axes.plot(*taps, ".", color=_TAP_COLORS[layer], markersize=3.5, label=name)
    if 0 < seen.reach < half:
        square = seen.place + seen.reach * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
        axes.plot(*square.T, ":", color=_INK, linewidth=1, label="the flood's reach")
    for start, end in pairwise(seen.jumps):
        arrow = {"arrowstyle": "->", "color": _JUMP, "shrinkA": 0, "shrinkB": 0, "linewidth": 1.3}
        axes.annotate("", end, start, arrowprops=arrow)
    if len(seen.jumps):
        axes.plot(*seen.jumps[0], "*", color=_SEED, markersize=11, label="seed")
    axes.plot(x, y, "+", color="white", markersize=11, label="the point")
    axes.set(xlim=(x - half, x + half), ylim=(y - half, y + half), xlabel=_flood_caption(seen))
    is_seed_above = len(seen.jumps) and seen.jumps[0, 1] > y
    axes.legend(loc="lower right" if is_seed_above else "upper right", framealpha=0.7)


def _flood_caption(seen: Inspection) -> str:
    if not seen.reach:
        return f"{len(seen.taps)} taps; lighter is nearer the light"
    if not len(seen.jumps) and seen.depths and seen.depths.is_lost:
        return "its blocker is within the bias, so no seed counts"
    if not len(seen.jumps):
        return "no seed has reached it"
    return f"the seed's jumps: {', '.join(map(str, seen.steps))}" if seen.steps else "it is a seed"
