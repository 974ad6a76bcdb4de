"""The materials of an OBJ. trimesh's parser is not used: it passes over bad values in silence."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from shadows.files import read_bytes
from shadows.formats.models.images import UnreadableImageError, read_image, resized, with_alpha
from shadows.formats.models.names import as_name, legible, matching, plain_lines
from shadows.formats.models.polygons import PLAIN, blinn_roughness
from shadows.limits import MAX_MODEL_BYTES
from shadows.scene.model import Material, Pixels, Texture

# An option of a texture line, such as `-s 2 2 1`, `-clamp on` or `-colorspace linear`.
_OPTION = re.compile(
    r"-(imfchan|type|colorspace)\s+(\S+)\s+|-(\w+)((?:\s+(?:on|off|[-+.\d][-+.,\de]*)(?=\s))+)\s+",
    re.IGNORECASE,
)
_CHANNELS = {"r": 0, "g": 1, "b": 2, "m": 3}

Statements = dict[str, str]  # of one material, by keyword in lower case


@dataclass(frozen=True)
class Look:
    """A material, and how its texture moves the texture coordinates."""

    material: Material = PLAIN
    scale: tuple[float, ...] = (1.0, 1.0)
    offset: tuple[float, ...] = (0.0, 0.0)
    notes: tuple[str, ...] = ()  # on what was left out of it


@dataclass(frozen=True)
class _Map:
    """A texture line. Two that are alike are one texture."""

    file: str
    options: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parsed(cls, line: str) -> "_Map":
        options = []
        while option := _OPTION.match(line):
            options.append(
                ((option[1] or option[3]).lower(), (option[2] or option[4]).strip().lower())
            )
            line = line[option.end() :]
        return cls(line, tuple(options))

    def option(self, name: str) -> str:
        return dict(self.options).get(name, "")

    @property
    def sampling(self) -> "_Map":
        """Without the options that only move its coordinates."""
        return _Map(self.file, tuple(pair for pair in self.options if pair[0] not in ("s", "o")))


def read_mtl(path: Path, wanted: set[str]) -> dict[str, Look]:
    """Those of the `wanted` materials that the file holds."""
    materials: dict[str, Statements] = {}
    statements: Statements = {}
    for line in plain_lines(read_bytes(path, MAX_MODEL_BYTES)).split(b"\n"):
        keyword, value = map(as_name, (*line.split(None, 1), b"", b"")[:2])
        if keyword.lower() == "newmtl":
            statements = materials[" ".join(value.split())] = {}
        else:
            statements[keyword.lower()] = value
    image = cache(partial(read_image, path.parent))
    texture, finish = cache(partial(_texture, image)), cache(partial(_finish, image))
    found = {
        name: name if name in materials else matching(name, materials) for name in sorted(wanted)
    }
    return {
        name: _look(materials[own], f"{legible(path.name)}: {legible(own)}", image, texture, finish)
        for name, own in found.items()
        if own is not None
    }


def _look(
    statements: Statements,
    where: str,
    image: Callable[[str], Pixels],
    texture: Callable[[_Map | None, _Map | None], Texture],
    finish: Callable[[_Map | None, _Map | None], Texture],
) -> Look:
    notes = []

    def numbers(key: str, text: str, *counts: int) -> list[float]:
        """Decimal commas are read as points. Nothing, if they are absent or unreadable."""
        words = text.partition("#")[0].split()
        with suppress(ValueError):
            values = [float(word.rstrip(",").replace(",", ".")) for word in words]
            if len(values) in (0, *counts) and all(abs(value) < 1e30 for value in values):
                return values
        notes.append(f"{where}: {key} {legible(text)} is not readable, and is left out")
        return []

    def readable(key: str) -> _Map | None:
        line = _Map.parsed(statements.get(key, ""))
        try:
            return line if line.file and image(line.file) is not None else None
        except UnreadableImageError as error:
            notes.append(f"its texture {error}, and is left out")
            return None

    colors, mask = readable("map_kd"), readable("map_d")
    kd, ke, ns = (numbers(k, statements.get(k.lower(), ""), 1, 3) for k in ("Kd", "Ke", "Ns"))
    if statements.get("map_kd") and not any(kd):  # Maya writes black beside a map
        kd = [1.0] * bool(colors)
    leading = colors or mask or _Map("")
    scale, offset = (numbers(f"-{key}", leading.option(key), 1, 2, 3) for key in "so")
    shown = texture(colors and colors.sampling, mask and mask.sampling) if leading.file else None
    d, tr = (numbers(key, statements.get(key.lower(), ""), 1) for key in ("d", "Tr"))
    if tr == [1] and not d:  # some exporters mean `d` by it
        notes.append(f"{where}: Tr 1 would hide it, so it is taken as opaque")
    alpha = min(max((d or [1 - each for each in tr if each != 1] or [1.0])[0], 0.0), 1.0)
    alpha = 1.0 if mask and not alpha else alpha  # there too, a map takes the number's place
    notes += [f"{where}: d 0 hides it"] * (not alpha)
    blended = alpha < 1 or bool(mask)
    pr, pm = (numbers(key, statements.get(key.lower(), ""), 1) for key in ("Pr", "Pm"))
    rough, metal = readable("map_pr"), readable("map_pm")  # each takes its number's place
    material = Material(
        color=(*np.broadcast_to(kd or 0.6, 3).tolist(), alpha),
        blended=blended,
        texture=shown,
        cutoff=0.5 if not blended and shown and shown.pixels[..., 3].min() < 255 else None,
        double_sided=True,
        roughness=1.0 if rough else float(np.clip([*pr, blinn_roughness([*ns, 0][0])][0], 0, 1)),
        metallic=1.0 if metal else float(np.clip([*pm, 0][0], 0, 1)),
        roughness_map=finish(rough, metal) if rough or metal else None,
        emission=tuple(np.broadcast_to(ke or 0.0, 3).clip(0).tolist()),
    )
    return Look(material, (*scale, 1, 1)[:2], (*offset, 0, 0)[:2], tuple(notes))


def _texture(image: Callable[[str], Pixels], colors: _Map | None, mask: _Map | None) -> Texture:
    leading = colors or mask
    assert leading
    pixels = image(colors.file) if colors else np.full_like(image(leading.file), 255)
    if colors and colors.option("mm"):
        base, gain = map(float, (*colors.option("mm").replace(",", ".").split(), "1")[:2])
        pixels = pixels.copy()
        pixels[..., :3] = (255 * base + gain * pixels[..., :3]).clip(0, 255)
    if mask:
        pixels = with_alpha(pixels, image(mask.file), _CHANNELS.get(mask.option("imfchan")))
    repeats, is_linear = leading.option("clamp") != "on", leading.option("colorspace") == "linear"
    return Texture(pixels, (repeats, repeats), srgb=not is_linear)


def _finish(image: Callable[[str], Pixels], rough: _Map | None, metal: _Map | None) -> Texture:
    """Roughness in green and metal in blue, as glTF has them."""
    images = [image(m.file) if m else np.full((1, 1, 4), 255, np.uint8) for m in (rough, metal)]
    green, blue = (
        resized(pixels, *images)[..., _CHANNELS.get(line.option("imfchan") if line else "", 0)]
        for pixels, line in zip(images, (rough, metal), strict=True)
    )
    return Texture(np.dstack([green, green, blue, np.full_like(blue, 255)]), srgb=False)
