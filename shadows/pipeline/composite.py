"""A picture as the viewer shows it: split between two set-ups, labelled, or as a heat map."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from shadows.gpu.scene import GpuScene
from shadows.pipeline.renderer import Renderer
from shadows.pipeline.truth import heat_map, scoring_settings, weights_of
from shadows.scene.camera import WHOLE
from shadows.scene.model import Pixels
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Settings, changed, defaults
from shadows.techniques import TECHNIQUES
from shadows.techniques.setups import describe, parse_setup

_CARD, _ACCENT = "#14171ce6", "#ffc247"


def is_composite(settings: Settings) -> bool:
    return settings.split.enabled or settings.image.heat_map


def plain(settings: Settings) -> Settings:
    """The settings of one whole picture: no split, and no heat map."""
    return changed(settings, {"split": defaults().split.model_dump(), "image.heat_map": False})


def sides(settings: Settings) -> list[Settings]:
    """The settings of the whole picture, or of its left side and its right."""
    left = plain(settings)
    if settings.image.heat_map:  # which holds each pixel's centre against the truth
        left = changed(left, {"image.antialias": False})
    if not settings.split.enabled:
        return [left]
    right = parse_setup(settings.split.right, left, "split.right").settings
    shared = {"image.size": left.image.size, "image.supersample": left.image.supersample}
    return [left, changed(right, shared)]


def columns_of(settings: Settings) -> list[tuple[float, float]]:
    """What is seen of each side, as fractions of the width."""
    divider = settings.split.position
    return [(0.0, divider), (divider, 1.0)] if settings.split.enabled else [WHOLE]


def label(settings: Settings) -> list[str]:
    """The lines that name one side."""
    floods = TECHNIQUES[settings.technique].flood_unit_texels
    steps = [f"steps {' '.join(map(str, settings.flood.steps))}"] if floods else []
    return [describe(settings), *steps]


def joined(parts: Sequence[NDArray[Any]], position: float) -> NDArray[Any]:
    """The first part left of the divider, and the last one right of it."""
    column = round(position * parts[0].shape[1])
    return np.concatenate([parts[0][:, :column], parts[-1][:, column:]], axis=1)


class Compositor:
    """Draws such pictures of one scene. If they are `moving`, each side follows its last frame."""

    def __init__(
        self, gpu_scene: GpuScene, moving: bool = False, metered: Settings | None = None
    ) -> None:
        """Both sides have the exposure of the `metered` settings, or else that of the left."""
        self._gpu_scene, self._moving, self._metered = gpu_scene, moving, metered
        self._renderers: dict[object, Renderer] = {}  # by side; stills share one

    def picture(
        self,
        shot: Shot,
        settings: Settings,
        exact: bool = False,
        progress: Progress = quietly,
    ) -> NDArray[Any]:
        """If `exact`, the visibility."""
        whole = self.unlabelled(shot, settings, exact, progress)
        return whole if exact else labelled(whole, settings)

    def unlabelled(
        self, shot: Shot, settings: Settings, exact: bool = False, progress: Progress = quietly
    ) -> NDArray[Any]:
        each, parts = sides(settings), []
        judged = settings.image.heat_map and settings.on_screen and not exact
        for side in each:
            TECHNIQUES[side.technique].check(shot.scene)
        if judged:
            tracer = self._drawn("truth", shot, scoring_settings(each[0]), progress)
            truth = tracer.read_visibility(), weights_of(tracer.read_picture())
        metered = self._metered or each[0]
        for number, side in enumerate(each):
            columns = WHOLE if judged else columns_of(settings)[number]
            renderer = self._drawn(number, shot, side, progress, columns, metered)
            if judged:
                heat = Image.fromarray(heat_map(renderer.read_visibility(), *truth))
                parts.append(np.array(heat.resize(side.image.size)))
            else:
                parts.append(renderer.read_fractions() if exact else renderer.read_picture())
        return joined(parts, settings.split.position)

    def _drawn(
        self,
        side: object,
        shot: Shot,
        settings: Settings,
        progress: Progress,
        columns: tuple[float, float] = WHOLE,
        metered: Settings | None = None,
    ) -> Renderer:
        gpu_scene, key = self._gpu_scene, side if self._moving else None
        if key not in self._renderers:
            self._renderers[key] = Renderer(gpu_scene.gpu, settings, self._moving)
        renderer = self._renderers[key]
        renderer.adjust(settings)
        renderer.columns, renderer.metered_as = columns, metered
        progress(f"Drawing {settings.technique}", 0.0)
        if self._moving and not (settings.image.history or renderer.plan.technique.progressive):
            renderer.draw(gpu_scene, shot)
        elif not (renderer.plan.blending.has_history and renderer.advance(gpu_scene, shot)):
            renderer.complete(gpu_scene, shot, progress)
        return renderer

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for renderer in self._renderers.values():
            renderer.release()


def composite(
    gpu_scene: GpuScene, shot: Shot, settings: Settings, metered: Settings | None = None, **how: Any
) -> NDArray[Any]:
    """One finished picture from a Compositor of its own."""
    with Compositor(gpu_scene, metered=metered) as compositor:
        return compositor.picture(shot, settings, **how)


class Pointer(NamedTuple):
    """Words about a spot, which is in fractions of the picture from its top left."""

    spot: tuple[float, float]
    text: str


def labelled(
    pixels: Pixels, settings: Settings, notes: Sequence[str] = (), pointers: Sequence[Pointer] = ()
) -> Pixels:
    """A split or a heat map gets a card for each side, with that side's line of the `notes`."""
    is_judged, position = settings.image.heat_map and settings.on_screen, settings.split.position
    if not (is_judged or settings.split.enabled):
        return pixels
    labels = [
        [*label(side), *filter(None, [note]), *["orange: too light; blue: too dark"] * is_judged]
        for side, note in zip_longest(sides(settings), notes)
    ]
    image = Image.fromarray(pixels)
    pen, em = ImageDraw.Draw(image, "RGBA"), max(image.height // 42, 10)
    font, gap = ImageFont.load_default(em), em // 2
    divider = round(position * image.width)
    if len(labels) > 1:
        pen.line([(divider, 0), (divider, image.height)], "white", 2)
    for number, lines in enumerate(labels):
        text = "\n".join(lines)
        _, _, width, height = pen.multiline_textbbox((0, 0), text, font)
        beside = (divider - width - 3 * gap, divider + gap)[number]
        left = beside if len(labels) > 1 else (image.width - width) / 2 - gap
        left = min(max(left, 0), image.width - width - 2 * gap)
        pen.rounded_rectangle((left, gap, left + width + 2 * gap, height + 3 * gap), gap, _CARD)
        pen.multiline_text((left + gap, 2 * gap), text, "white", font)
    for (across, down), text in pointers:
        x, y, width = across * image.width, down * image.height, pen.textlength(text, font)
        left, top = max(min(x - 3 * em, image.width - width - gap), gap), y + 2.5 * em
        pen.circle((x, y), 0.4 * em, outline=_ACCENT, width=2)
        pen.line([(x, y + 0.4 * em), (x, top)], _ACCENT, 2)
        pen.rounded_rectangle((left - gap, top, left + width + gap, top + 3 * gap), gap, _CARD)
        pen.text((left, top + gap / 3), text, _ACCENT, font)
    return np.array(image)
