"""One sheet of a comparison's pictures, which is written before its truth is traced."""

import math
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from shadows.formats.capture import encode
from shadows.scene.model import Pixels

_GAIN = 4  # of a difference
_WIDEST, _CAPTION = 3840, 28  # pixels


def first_look(pictures: Mapping[str, Pixels]) -> bytes:
    """As a PNG. Two pictures of one size come with their difference."""
    panels, (first, *others) = dict(pictures), pictures.values()
    if len(others) == 1 and first.shape == others[0].shape:
        apart = np.abs(first.astype(int) - others[0])
        changed = (apart.max(axis=2) > 2).mean()
        caption = f"their difference, {_GAIN} times as bright: {changed:.1%} of the pixels"
        panels[caption] = np.minimum(_GAIN * apart, 255).astype(np.uint8)
    columns = len(panels) if len(panels) <= 3 else math.ceil(math.sqrt(len(panels)))
    width = min(first.shape[1], _WIDEST // columns)
    height = max(first.shape[0] * width // first.shape[1], 1)
    size = columns * width, math.ceil(len(panels) / columns) * (height + _CAPTION)
    sheet, font = Image.new("RGB", size, "#14171c"), ImageFont.load_default(16)
    for number, (caption, pixels) in enumerate(panels.items()):
        x, y = number % columns * width, number // columns * (height + _CAPTION)
        sheet.paste(ImageOps.fit(Image.fromarray(pixels), (width, height)), (x, y + _CAPTION))
        ImageDraw.Draw(sheet).text((x + 8, y + 5), caption, "#f2f4f8", font)
    return encode(sheet, "png", compress_level=1)
