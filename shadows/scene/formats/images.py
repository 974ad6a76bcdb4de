"""Decodes the images that models refer to."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

from shadows.files import locate, read_bytes
from shadows.limits import MAX_MODEL_BYTES, MAX_TEXTURE_SIDE
from shadows.scene.model import Pixels

Image.MAX_IMAGE_PIXELS = MAX_TEXTURE_SIDE**2


def read_image(folder: Path, name: str) -> Pixels:
    """Exporters write the paths of their own machine, so the bare file name is tried too."""
    path = locate(folder, name)
    if not path.is_file():
        path = locate(folder, path.name)
    return decode_image(read_bytes(path, MAX_MODEL_BYTES), path.name)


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
    except OSError as error:
        raise ValueError(f"{name} is cut off, or in no image format that we read") from error
