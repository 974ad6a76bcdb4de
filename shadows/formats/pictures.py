"""Writes what `render` has drawn: a picture, a capture, an array or a short animation."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shadows.errors import InputError
from shadows.files import check_writable, write_bytes
from shadows.formats.animation import WRITERS, Reel
from shadows.formats.capture import encode, is_capture, write_capture
from shadows.limits import MAX_ANIMATION_PIXELS
from shadows.scene.scene import Shot
from shadows.settings import Settings

_STILL_KINDS = (".jpg", ".jpeg", ".png", ".npy")
_ANIMATED_KINDS = (*WRITERS, ".npy")
_FRAMES_PER_SECOND = 20


def check_output(path: Path, animated: bool) -> None:
    kinds = _ANIMATED_KINDS if animated else _STILL_KINDS
    if path.suffix.lower() not in kinds:
        raise InputError(f"{path}: the output's name must end in {' or '.join(kinds)}")
    check_writable(path)


def is_array(path: Path) -> bool:
    return path.suffix.lower() == ".npy"


def array_bytes(array: NDArray[Any]) -> bytes:
    np.save(file := io.BytesIO(), np.ascontiguousarray(array))
    return file.getvalue()


def write_still(path: Path, pixels: NDArray[Any], shot: Shot, settings: Settings) -> None:
    if is_array(path):
        write_bytes(path, array_bytes(pixels))
    elif is_capture(path):
        write_capture(path, pixels, shot, settings)
    else:
        write_bytes(path, encode(Image.fromarray(pixels), "jpeg", quality=93, subsampling=0))


def write_frames(
    path: Path, frames: Iterable[NDArray[Any]], count: int, settings: Settings
) -> None:
    """Takes each of the `count` frames only when it is needed."""
    pixels = count * settings.image.size[0] * settings.image.size[1]
    if pixels > MAX_ANIMATION_PIXELS:
        raise InputError(
            f"frames: {pixels:,} pixels are past the limit of {MAX_ANIMATION_PIXELS:,}"
        )
    if is_array(path):
        write_bytes(path, array_bytes(np.stack(list(frames))))
    else:
        reel = Reel(settings.image.size, count, _FRAMES_PER_SECOND, exact=True)
        reel.write(path, map(Image.fromarray, frames))
