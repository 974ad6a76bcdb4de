"""The contact sheet: each picture with its label, and zoomed crops of where set-ups differ most."""

from collections.abc import Sequence
from itertools import accumulate, groupby

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import uniform_filter

from shadows.lab.comparison import Entry
from shadows.lab.lettering import write

Box = tuple[float, float, float, float]  # left, top, right and bottom, as fractions of the picture

_WIDTH, _GAP, _CAPTION, _COLUMNS = 480, 12, 50, 4
_CROP_COLORS = ("#ffc247", "#5cc8ff")
_CROP_SIZE = ((_WIDTH - _GAP // 2) // 2, 160)
_CROPS_ACROSS = 10  # would span the picture


def telling_crops(entries: Sequence[Entry]) -> list[Box]:
    """Separate places where the set-ups err most."""
    truth = entries[0].truth
    interest = 1e-3 * truth.scored * truth.visibility * (1 - truth.visibility)  # settles ties
    for entry in entries:
        if entry.truth is truth:
            interest = interest + np.abs(truth.errors(entry.visibility))
    interest = interest.sum(axis=0)  # over the lights
    height, width = interest.shape
    across = max(width // _CROPS_ACROSS, 1)
    down = min(max(across * _CROP_SIZE[1] // _CROP_SIZE[0], 1), height)
    interest = uniform_filter(interest, (down, across), mode="constant")
    boxes = []
    for _ in _CROP_COLORS:
        y, x = divmod(int(interest.argmax()), width)
        interest[max(y - 2 * down, 0) : y + 2 * down, max(x - 2 * across, 0) : x + 2 * across] = -1
        left = min(max(x - across // 2, 0), width - across)
        top = min(max(y - down // 2, 0), height - down)
        boxes.append((left / width, top / height, (left + across) / width, (top + down) / height))
    return boxes


def contact_sheet(
    entries: Sequence[Entry], columns: int = _COLUMNS, titles: Sequence[str] = ()
) -> Image.Image:
    """Each truth starts a new row, and has crops of its own."""
    titled = zip(entries, titles or [entry.title() for entry in entries], strict=True)
    rows = []
    for _, members in groupby(titled, lambda pair: id(pair[0].truth)):
        group = list(members)
        crops = telling_crops([entry for entry, _ in group])
        height, width, _ = group[0][0].picture.shape
        size = _WIDTH, min(max(_WIDTH * height // width, 1), 2 * _WIDTH)
        cells = [_cell(entry, title, size, crops) for entry, title in group]
        rows += [cells[first : first + columns] for first in range(0, len(cells), columns)]
    tops = list(accumulate((row[0].height + _GAP for row in rows), initial=_GAP))
    sheet = Image.new("RGB", (max(map(len, rows)) * (_WIDTH + _GAP) + _GAP, tops[-1]), "#14171c")
    for row, top in zip(rows, tops, strict=False):
        for column, cell in enumerate(row):
            sheet.paste(cell, (_GAP + column * (_WIDTH + _GAP), top))
    return sheet


def _cell(entry: Entry, title: str, size: tuple[int, int], crops: Sequence[Box]) -> Image.Image:
    picture = Image.fromarray(entry.picture)
    crops_top = _CAPTION + size[1] + _GAP // 2
    cell = Image.new("RGB", (_WIDTH, crops_top + _CROP_SIZE[1]), "#14171c")
    cell.paste(picture.resize(size, Image.Resampling.LANCZOS), (0, _CAPTION))
    pen = ImageDraw.Draw(cell)
    write(pen, (0, 0), title, "#f2f4f8", 21 if len(title) < 42 else 14)
    write(pen, (0, 28), _caption(entry), "#a9b2c0", 15)
    for number, (box, color) in enumerate(zip(crops, _CROP_COLORS, strict=True)):
        left, top, right, bottom = np.multiply(box, picture.size * 2).round().tolist()
        zoomed = picture.resize(_CROP_SIZE, Image.Resampling.NEAREST, (left, top, right, bottom))
        x = number * (_WIDTH - _CROP_SIZE[0])
        cell.paste(zoomed, (x, crops_top))
        pen.rectangle((x, crops_top, x + _CROP_SIZE[0] - 1, cell.height - 1), outline=color)
        marked = np.multiply(box, size * 2) + np.array([0, _CAPTION, 0, _CAPTION])
        pen.rectangle(marked.tolist(), outline=color)
    return cell


def _caption(entry: Entry) -> str:
    if entry.is_truth:
        return "the truth"
    error = entry.truth.penumbra_error(entry.visibility)
    judged = "too little penumbra to judge" if error is None else f"penumbra error {error:.4f}"
    return f"{judged}, maps and shadow {entry.timing['total_ms']:.1f} ms"
