"""The materials of an OBJ, parsed by trimesh."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from shadows.files import decode, read_bytes
from shadows.limits import MAX_MODEL_BYTES
from shadows.scene.formats.images import read_image
from shadows.scene.formats.polygons import PLAIN
from shadows.scene.model import Material, Pixels, Texture

# An option of a texture line, such as `-s 2 2 1` or `-clamp on`.
_OPTION = re.compile(
    r"-(imfchan|type)\s+\w+\s+|-(\w+)((?:\s+(?:on|off|[-+.\d][-+.\de]*)(?=\s))+)\s+"
)


@dataclass(frozen=True)
class Look:
    """A material, and how its texture moves the texture coordinates."""

    material: Material = PLAIN
    scale: tuple[float, ...] = (1.0, 1.0)
    offset: tuple[float, ...] = (0.0, 0.0)


def read_mtl(path: Path, wanted: set[str]) -> dict[str, Look]:
    """Those of the `wanted` materials that the file holds."""
    from trimesh.exchange.obj import parse_mtl  # slow to import, and glTF does without

    text = decode(read_bytes(path, MAX_MODEL_BYTES), path)
    # Under another name trimesh hands map_Kd over as text, and not as an image or silently nothing.
    found = parse_mtl(re.sub(r"(?im)^\s*map_kd\b", "map_color", text))  # type: ignore[no-untyped-call]
    image = cache(partial(read_image, path.parent))
    return {name: _look(keys, image) for name, keys in found.items() if name in wanted}


def _look(keys: dict[str, Any], image: Callable[[str], Pixels]) -> Look:
    color_file, color_options = _texture_line(keys.get("map_color", ()))
    mask_file, mask_options = _texture_line(keys.get("map_d", ()))
    pixels = image(color_file) if color_file else None
    if mask_file:
        pixels = _masked(pixels, image(mask_file))
    color = np.broadcast_to(keys.get("kd", 1.0 if color_file else 0.6), 3)
    material = Material(
        color=(*color.tolist(), 1.0),
        texture=None if pixels is None else Texture(pixels),
        cutoff=0.5 if pixels is not None and pixels[..., 3].min() < 255 else None,
        double_sided=True,
        # Blinn's exponent n matches a microfacet slope of √(2 / (n + 2)), which is roughness².
        roughness=(2 / (max(float(np.ravel(keys.get("ns", 0))[0]), 0) + 2)) ** 0.25,
        emission=tuple(np.broadcast_to(np.array(keys.get("ke", 0), float), 3).clip(0).tolist()),
    )
    options = color_options if color_file else mask_options
    scale, offset = (*options.get("s", ()), 1, 1), (*options.get("o", ()), 0, 0)
    return Look(material, tuple(map(float, scale[:2])), tuple(map(float, offset[:2])))


def _texture_line(words: list[str]) -> tuple[str, dict[str, list[str]]]:
    """The file's name, and the options before it."""
    line, options = " ".join(words), {}
    while option := _OPTION.match(line):
        options[option[2]], line = (option[3] or "").split(), line[option.end() :]
    return line.strip('"'), options


def _masked(colors: Pixels | None, mask: Pixels) -> Pixels:
    """The colours, with the mask's alpha as theirs, or its grey if it has no alpha."""
    alpha = mask[..., 3] if mask[..., 3].min() < 255 else mask[..., 0]
    if colors is None:
        colors = np.full_like(mask, 255)
    size = max(colors.shape[1], mask.shape[1]), max(colors.shape[0], mask.shape[0])
    image = Image.fromarray(colors[..., :3]).resize(size)
    image.putalpha(Image.fromarray(alpha).resize(size, Image.Resampling.BILINEAR))
    return np.array(image)
