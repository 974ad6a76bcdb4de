"""Writes a comparison's folder: the images, sheet.png, results.json and index.html."""

import base64
import json
import re
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from shadows.files import write_bytes
from shadows.lab.comparison import Comparison
from shadows.lab.metrics import HEAT_RANGE
from shadows.lab.plots import plots
from shadows.lab.sheet import contact_sheet
from shadows.render.capture import encode, write_capture
from shadows.scene.model import Pixels

INDEX = "index.html"

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("shadows.lab", "page"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_report(comparison: Comparison, folder: Path) -> dict[str, Any]:
    """Returns what results.json holds. The page is written last, once all else is there."""
    rows, layers = [], []
    for number, entry in enumerate(comparison.entries):
        stem = f"{number:02}-" + re.sub(r"[^\w-]+", "-", entry.label)[:80].strip("-")
        heat = entry.truth.heat_map(entry.visibility)
        write_capture(folder / f"{stem}.png", entry.picture, entry.shot, entry.settings)
        write_bytes(folder / f"{stem}-error.png", encode(Image.fromarray(heat), "png"))
        rows.append({"image": f"{stem}.png", "heat_map": f"{stem}-error.png", **entry.figures()})
        grey = (entry.visibility * 255).round().astype("u1")
        shown = {"picture": entry.picture, "visibility": grey, "error": heat}
        layers.append({name: _data_url(pixels) for name, pixels in shown.items()})

    shot = comparison.entries[0].shot
    results = {
        "renderer": comparison.renderer,
        "scene": shot.scene.name,
        "time": shot.time,
        "camera": shot.camera.model_dump(),
        "light": shot.light.model_dump(),
        "differences": comparison.differences,
        "results": rows,
    }
    page = _TEMPLATES.get_template(INDEX).render(
        results, layers=layers, plots=plots(rows), heat_range=HEAT_RANGE
    )
    write_bytes(folder / "sheet.png", encode(contact_sheet(comparison.entries), "png"))
    write_bytes(folder / "results.json", json.dumps(results, indent=2).encode())
    write_bytes(folder / INDEX, page.encode(errors="replace"))
    return results


def _data_url(pixels: Pixels) -> str:
    """Lossless, since the page is for judging pixels."""
    data = encode(Image.fromarray(pixels), "webp", lossless=True, method=2, quality=20)
    return f"data:image/webp;base64,{base64.b64encode(data).decode()}"
