"""A comparison as a figure for a paper: each picture over two crops of it and its error."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from shadows.lab.comparison import Comparison, Entry
from shadows.lab.crops import ASPECT, Crop, telling_crops
from shadows.lab.figures import figure_bytes, styled
from shadows.lab.lettering import families, legible
from shadows.pipeline.truth import HEAT_RANGE, heat_map

_WIDTH, _GAP, _TITLE, _CAPTION = 2.4, 0.06, 0.3, 0.42  # inches
_CROP_WIDTH = (_WIDTH - _GAP) / 2
_MOST_COLUMNS, _DPI, _MOST_PIXELS = 5, 200, 30_000
_CROP_COLORS = "#e69f00", "#0aa5e0"


class _Cell(NamedTuple):
    entry: Entry
    title: str
    crops: Sequence[Crop]

    @property
    def picture_height(self) -> float:
        height, width, _ = self.entry.picture.shape
        return float(_WIDTH * min(height / width, 2))

    @property
    def height(self) -> float:
        return _TITLE + 2 * (self.picture_height + _GAP) + _CROP_WIDTH / ASPECT + _CAPTION


def sheet_files(
    comparison: Comparison, titles: Sequence[str], crops: Sequence[Crop] = ()
) -> dict[str, bytes]:
    rows = list(_rows(comparison, [legible(title) for title in titles], crops))
    tops = list(accumulate((max(cell.height for cell in row) for row in rows), initial=0.0))
    style: dict[Any, Any] = {"font.family": families("".join(titles)), "font.size": 7.5}
    with styled(style):
        figure = Figure((max(map(len, rows)) * (_WIDTH + _GAP) + _GAP, tops[-1]))
        for row, top in zip(rows, tops, strict=False):
            for column, cell in enumerate(row):
                _draw(figure, cell, _GAP + column * (_WIDTH + _GAP), top)
        dpi = min(_DPI, _MOST_PIXELS / tops[-1])
        return {f"sheet.{kind}": figure_bytes(figure, kind, dpi=dpi) for kind in ("png", "pdf")}


def row_lengths(count: int) -> list[int]:
    """As few rows as will do, and as even: six are three and three."""
    return [len(row) for row in np.array_split(range(count), -(-count // _MOST_COLUMNS))]


def _rows(
    comparison: Comparison, titles: Sequence[str], chosen: Sequence[Crop]
) -> Iterator[list[_Cell]]:
    """Each truth starts a row, and has crops of its own. Two captures share theirs if they can."""

    def group(pair: tuple[Entry, str]) -> object:
        return pair[0].picture.shape if comparison.differences else id(pair[0].truth)

    for _, members in groupby(zip(comparison.entries, titles, strict=True), group):
        pairs = list(members)
        crops = telling_crops([entry for entry, _ in pairs], chosen)
        cells = (_Cell(entry, title, crops) for entry, title in pairs)
        for length in row_lengths(len(pairs)):
            yield [next(cells) for _ in range(length)]


def _draw(figure: Figure, cell: _Cell, left: float, top: float) -> None:
    def place(x: float, y: float, width: float, height: float, color: str = "none") -> Axes:
        across, down = figure.get_size_inches()
        box = (left + x) / across, 1 - (top + y + height) / down, width / across, height / down
        axes = figure.add_axes(box, xticks=[], yticks=[])
        axes.spines[:].set(color=color, linewidth=1.2)
        return axes

    entry, tall, crop_height = cell.entry, cell.picture_height, _CROP_WIDTH / ASPECT
    whole = place(0, _TITLE, _WIDTH, tall)
    whole.imshow(entry.picture)
    whole.set_title(fill(cell.title, 52, max_lines=2), size=9 if len(cell.title) < 34 else 6, pad=3)
    for number, (x, y, wide, high) in enumerate(cell.crops):
        color, across = _CROP_COLORS[number], number * (_CROP_WIDTH + _GAP)
        whole.add_patch(Rectangle((x - 0.5, y - 0.5), wide, high, fill=False, color=color))
        zoomed = place(across, _TITLE + tall + _GAP, _CROP_WIDTH, crop_height, color)
        zoomed.imshow(entry.picture[y : y + high, x : x + wide], interpolation="nearest")
    below = _TITLE + tall + crop_height + 2 * _GAP
    if entry.is_truth:  # which has no error, so its place holds the key
        _key(place(0.15 * _WIDTH, below + tall / 2 - 0.06, 0.7 * _WIDTH, 0.12))
    else:
        errors = place(0, below, _WIDTH, tall)
        errors.imshow(entry.truth.heat_map(entry.visibility))
        errors.set_xlabel(_caption(entry), labelpad=3)


def _key(axes: Axes) -> None:
    errors = np.linspace(-HEAT_RANGE, HEAT_RANGE, 256, dtype=np.float32)[None]
    colors = heat_map(0.5 + errors, np.full_like(errors, 0.5), np.ones_like(errors))
    axes.imshow(colors, aspect="auto", extent=(-HEAT_RANGE, HEAT_RANGE, 0, 1))
    ends = f"−{HEAT_RANGE}\ntoo dark", "0", f"+{HEAT_RANGE}\ntoo light"
    axes.set_xticks((-HEAT_RANGE, 0, HEAT_RANGE), ends)
    axes.set_title("Error of visibility", size=8)


def _caption(entry: Entry) -> str:
    figures = (
        entry.truth.penumbra_error(entry.visibility),
        entry.truth.worst_patch(entry.visibility),
    )
    judged = "too little penumbra to judge"
    if None not in figures:
        judged = "penumbra error {:.4f}, worst patch {:.3f}".format(*figures)
    return f"{judged}\nmaps and shadow {entry.timing['total_ms']:.1f} ms"
