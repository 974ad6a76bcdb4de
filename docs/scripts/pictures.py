"""Draws the named pictures of docs/images, or all but the screenshots viewer and page."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from shadows import cli, render
from shadows.lab.metrics import Truth
from shadows.settings import LAYER_VIEWS

IMAGES = Path(__file__).parents[1] / "images"
CAPTION, GAP = 34, 6


def strip(name: str, panels: Mapping[str, NDArray[Any]], columns: int = 0) -> None:
    """Saves equally large pictures, each under its caption."""
    columns = columns or len(panels)
    height, width = next(iter(panels.values())).shape[:2]
    pitch_x, pitch_y = width + GAP, height + CAPTION
    size = columns * pitch_x - GAP, -(-len(panels) // columns) * pitch_y
    sheet = Image.new("RGB", size, "#14171c")
    for number, (caption, pixels) in enumerate(panels.items()):
        x, y = number % columns * pitch_x, number // columns * pitch_y
        shown = pixels if pixels.ndim == 3 else (pixels * 255).round().astype(np.uint8)
        sheet.paste(Image.fromarray(shown), (x, y + CAPTION))
        ImageDraw.Draw(sheet).text((x + 8, y + 6), caption, "#f2f4f8", ImageFont.load_default(18))
    sheet.save(IMAGES / name, quality=93, subsampling=0, optimize=True)


def showcase() -> None:
    pixels = render(size=(1600, 900), time=0.0)
    Image.fromarray(pixels).save(IMAGES / "showcase.jpg", quality=90, subsampling=0)


def chapel() -> None:
    pixels = render("chapel", size=(1600, 900))
    Image.fromarray(pixels).save(IMAGES / "chapel.jpg", quality=92, subsampling=0)


def night() -> None:
    pixels = render("night", size=(1600, 900), time=0.4)
    Image.fromarray(pixels).save(IMAGES / "night.jpg", quality=90, subsampling=0)


def passes() -> None:
    """The opening of the demo, as Up and Down are pressed."""
    split = "split.enabled=true", "split.right=jfa", "split.position=0.45"
    script = "--still --time 0 --seconds 7.2 --fps 1.25 --animate passes=3,7,3 --size 1120x630"
    sets = (f"--set={each}" for each in split)
    cli.run(["film", *script.split(), *sets, "-o", str(IMAGES / "passes.webp")])


def tree() -> None:
    size, crop = (960, 540), np.s_[300:530, 360:660]
    names = ("raytraced", "jfa-sweep", "pcss", "smrt", "moments")
    seen = {name: render("foliage", technique=name, size=size, view="visibility") for name in names}
    truth = Truth(seen["raytraced"], render("foliage", size=size, view="scored")[..., 0] > 0)
    panels = {name: seen[name][crop] for name in names}
    whole = Image.fromarray(render("foliage", size=size)[:, 128:832]).resize((300, 230))
    panels["the whole view"] = np.array(whole)
    for name in names[1:]:
        caption = f"{name}: error {truth.penumbra_error(seen[name]):.3f}"
        panels[caption] = truth.heat_map(seen[name])[crop]
    strip("tree.jpg", panels, columns=5)


def cascades() -> None:
    views = ("shaded", "cascades")
    strip("cascades.jpg", {view: render(view=view, size=(640, 360)) for view in views})


def pipeline() -> None:
    def view(name: str, technique: str = "jfa", after: int = -1) -> NDArray[Any]:
        settings = {"shadow.technique": technique, "shadow.map_size": 768, "flood.show_pass": after}
        settings |= {"shadow.fit": "scene"}
        return render("cut-off", view=name, size=(384, 384), passes=7, settings=settings)

    stages = ("light-depth", "seeds", "flood", "penumbra")
    strip("pipeline.jpg", {name: view(name) for name in stages})
    strip("flood.jpg", {f"after pass {n}": view("flood", after=n) for n in (2, 3, 4, 7)})
    strip("cells.jpg", {name: view(name, "jfa-sweep") for name in stages[1:]})


def layers() -> None:
    panels = {
        caption: render("layers", size=(768, 432), settings={"shadow.layers": count})
        for caption, count in (("with the layers", 2), ("the plain map", 1))
    }
    strip("layers.jpg", panels)
    finest = {"image.cascade": 2}
    views = {v: render("layers", view=v, size=(384, 384), settings=finest) for v in LAYER_VIEWS}
    strip("layer-views.jpg", views)


def inspector() -> None:
    for name, technique, pixel in (("jfa", "jfa", "600,440"), ("sweep", "jfa-sweep", "226,436")):
        options = "--size", "960x540", "--technique", technique, "--pixel", pixel
        cli.run(["inspect", *options, "-o", str(IMAGES / f"inspect-{name}.png")])


def cut_off() -> None:
    panels = {f"jfa, {n} passes": render("cut-off", passes=n, size=(512, 288)) for n in (3, 5, 7)}
    strip("cut-off.jpg", panels)


def halves() -> None:
    setups = {
        "32-bit floats": "jfa:scene",
        "halves, no bias": "jfa:scene:halves:shadow.half_bias=0",
        "halves, a bias of one step": "jfa:scene:halves",
    }
    panels = {
        name: render("deep", technique=each, size=(512, 288)) for name, each in setups.items()
    }
    strip("halves.jpg", panels)


def bounce() -> None:
    panels = {
        caption: render(size=(768, 432), settings={"look.bounce": bounces})
        for caption, bounces in (("flat ambient light", False), ("sky shadows and bounce", True))
    }
    strip("bounce.jpg", panels)


if __name__ == "__main__":
    scenes = showcase, chapel, night, passes, tree
    for draw in (*scenes, cascades, pipeline, layers, inspector, cut_off, halves, bounce):
        if draw.__name__ in sys.argv[1:] or not sys.argv[1:]:
            draw()
