"""Decodes the images that models refer to."""

import io
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from shadows.errors import InputError
from shadows.files import locate, read_bytes
from shadows.formats.models.names import find_beside, legible, uncommented
from shadows.limits import MAX_MODEL_BYTES, MAX_TEXTURE_SIDE
from shadows.scene.model import Pixels

Image.MAX_IMAGE_PIXELS = MAX_TEXTURE_SIDE**2
KTX2 = "in KTX2; `gltf-transform ktxdecompress` turns a model's textures into PNG"


class UnreadableImageError(ValueError):
    """The model can be drawn without it."""


def read_image(folder: Path, name: str) -> Pixels:
    if not (path := find_beside(folder, name)):
        with suppress(InputError):  # so that a viewer notices when it comes
            read_bytes(locate(folder, uncommented(name)), 0)
        raise UnreadableImageError(f"{legible(uncommented(name))} is missing")
    return decode_image(read_bytes(path, MAX_MODEL_BYTES), legible(path.name))


def decode_image(data: bytes, name: str) -> Pixels:
    """RGBA bytes, top row first, from a palette, grey, 16-bit or colour image."""
    too_large = ValueError(f"{name} is past the limit of {MAX_TEXTURE_SIDE} texels a side")
    try:
        with warnings.catch_warnings(action="ignore"):  # of sizes that are refused just below
            image: Image.Image = Image.open(io.BytesIO(data))
        if max(image.size) > MAX_TEXTURE_SIDE:
            raise too_large
        if image.mode.startswith("I"):  # Pillow would clip 16 bits to 8, not scale them
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return np.array(image.convert("RGBA"))
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, SyntaxError) as error:
        cause = KTX2 if data[1:7] == b"KTX 20" else "cut off, or in no image format that we read"
        raise UnreadableImageError(f"{name} is {cause}") from error


def resized(pixels: Pixels, *others: Pixels) -> Pixels:
    """At the largest width and height among them all. Each channel is scaled by itself."""
    height, width = np.max([each.shape[:2] for each in (pixels, *others)], axis=0).tolist()
    if pixels.shape[:2] == (height, width):
        return pixels
    bands: Any = Image.fromarray(pixels).split()
    return np.dstack([band.resize((width, height), Image.Resampling.BILINEAR) for band in bands])


def with_alpha(colors: Pixels, mask: Pixels, channel: int | None) -> Pixels:
    """The colours, with a channel of the mask as their alpha: its own alpha, or else its grey."""
    if channel is None:
        channel = 3 if mask[..., 3].min() < 255 else 0
    return np.dstack([resized(colors, mask)[..., :3], resized(mask, colors)[..., channel]])
