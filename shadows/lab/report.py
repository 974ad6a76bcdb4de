"""Writes a comparison's folder: the images, the sheet, plots, tables and index.html."""

import base64
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from shadows.formats.capture import capture_bytes, encode
from shadows.lab.comparison import Comparison, Entry
from shadows.lab.crops import Crop
from shadows.lab.equal_cost import verdict
from shadows.lab.folder import INDEX, replace_report
from shadows.lab.plots import plots
from shadows.lab.sheet import sheet_files
from shadows.lab.tables import csv_bytes, paper_tables
from shadows.pipeline.truth import HEAT_RANGE
from shadows.scene.model import Pixels

_THREADS = 4  # each holds a few pictures in floats
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("shadows.lab", "page"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_report(
    comparison: Comparison, folder: Path, crops: Sequence[Crop] = ()
) -> dict[str, Any]:
    """Returns the figures of results.json."""
    entries = comparison.entries
    scenes = list(dict.fromkeys(entry.shot.scene.name for entry in entries))
    titles = [entry.title(len(scenes) > 1 and not comparison.differences) for entry in entries]
    stems = [_stem(number, title) for number, title in enumerate(titles)]
    rows = [
        {"image": f"{stem}.png", "heat_map": f"{stem}-error.png", "title": title, **entry.figures()}
        for entry, stem, title in zip(entries, stems, titles, strict=True)
    ]
    with ThreadPoolExecutor(_THREADS) as pool:  # the encoders let go of the interpreter
        layers, images = zip(*pool.map(partial(_encoded, folder), entries, rows), strict=True)
    files = {name: data for own in images for name, data in own.items()}

    shot = entries[0].shot
    results = {
        "verdict": verdict(rows) if any("chosen_for" in row for row in rows) else None,
        "renderer": comparison.renderer,
        "scene": shot.scene.name,
        "scenes": scenes,
        "time": shot.time,
        "camera": shot.camera.model_dump(),
        "light": shot.light_tables(),
        "differences": comparison.differences,
        "results": rows,
    }
    charts = plots(rows)
    for number, (title, svg) in enumerate(charts.items()):
        files[f"plot-{_stem(number, title.lower())}.svg"] = svg.encode(errors="replace")
    page = _TEMPLATES.get_template(INDEX).render(
        results, layers=layers, plots=charts, heat_range=HEAT_RANGE, is_pair=comparison.is_pair
    )
    files |= sheet_files(comparison, titles, crops) | paper_tables(rows)
    files["results.csv"] = csv_bytes([row | _of_each_light(row) for row in rows])
    files[INDEX] = page.encode(errors="replace")
    replace_report(folder, files, results)
    return results


def _encoded(
    folder: Path, entry: Entry, row: Mapping[str, Any]
) -> tuple[dict[str, str], dict[str, bytes]]:
    """An entry's layers on the page, and its files."""
    image, heat = row["image"], entry.truth.heat_map(entry.visibility)
    grey = (entry.visibility[entry.settings.image.light] * 255).round().astype("u1")
    shown = {"picture": entry.picture, "visibility": grey, "error": heat}
    return {name: _data_url(pixels) for name, pixels in shown.items()}, {
        image: capture_bytes(folder / image, entry.picture, entry.shot, entry.settings),
        row["heat_map"]: encode(Image.fromarray(heat), "png"),
    }


def _stem(number: int, title: str) -> str:
    return f"{number:02}-" + re.sub(r"[^\w-]+", "-", title)[:60].strip("-")


def _of_each_light(row: Mapping[str, Any]) -> dict[str, Any]:
    lights = enumerate(row.get("lights", ()))
    return {f"light_{n}_{name}": value for n, each in lights for name, value in each.items()}


def _data_url(pixels: Pixels) -> str:
    """Lossless, since the page is for judging pixels."""
    data = encode(Image.fromarray(pixels), "webp", lossless=True, method=2, quality=20)
    return f"data:image/webp;base64,{base64.b64encode(data).decode()}"
