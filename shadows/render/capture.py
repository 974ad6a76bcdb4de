"""A capture is a PNG that carries all that is needed to draw it again."""

import io
import json
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Final, Literal

import numpy as np
from PIL import Image, PngImagePlugin

from shadows.errors import InputError
from shadows.files import locate, read_bytes, write_bytes
from shadows.limits import MAX_MODEL_BYTES
from shadows.scene import builtin
from shadows.scene.camera import Camera
from shadows.scene.description import SceneFile
from shadows.scene.light import Lights, each_of
from shadows.scene.model import Pixels
from shadows.scene.scene import Progress, Shot, build_scene, quietly
from shadows.settings import EFFECTS, Settings
from shadows.validation import Table, validate

KEYWORD = "jfa-shadows"  # of the PNG text chunk that holds the Record, as JSON
FORMAT: Final = 2

# What format 1 drew without saying so. Its own settings are laid over these.
_FORMAT_1_SETTINGS: dict[str, dict[str, Any]] = {
    "shadow": {"fit": "scene", "layers": 1, "creases": False, "denoise_pixels": 5, "least_taps": 4},
    "sweep": {"crowding": 0},
    "pcf": {"capped": True},
    "pcss": {"pyramid": False},
    "look": dict.fromkeys(EFFECTS, False),
}


class Record(Table):
    """What a capture stores beside its pixels."""

    format: Literal[1, 2]
    name: str
    folders: tuple[str, ...]  # where the scene's paths may start, tried in turn from the PNG
    scene: SceneFile
    camera: Camera
    light: Lights
    time: float
    settings: dict[str, Any]  # laid over the defaults, so that new settings may be added


@dataclass(frozen=True)
class Capture:
    """A capture that has been read."""

    path: Path
    pixels: Pixels
    record: Record

    def load_shot(self, progress: Progress = quietly) -> Shot:
        record, models = self.record, _model_files(self.record.scene)
        folders = [(self.path.parent / folder).resolve() for folder in (*record.folders, ".")]
        complete = (f for f in folders if all(locate(f, model).is_file() for model in models))
        folder = next(complete, folders[0])
        scene = build_scene(record.name, record.scene, folder, self.path, progress)
        return replace(scene.shot(record.time), camera=record.camera).lit_by(each_of(record.light))


def is_capture(source: str | Path) -> bool:
    return Path(source).suffix.lower() == ".png"


def read_capture(path: Path) -> Capture:
    path = locate(Path(), str(path))
    data = read_bytes(path, MAX_MODEL_BYTES)
    try:
        image = Image.open(io.BytesIO(data))
        pixels = np.array(image.convert("RGB"))
        stored = json.loads(image.info[KEYWORD])
    except KeyError as error:
        raise InputError(f"{path}: not a capture: it carries no scene or settings") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: cannot read it: it is cut off, or no PNG") from error
    return Capture(path, pixels, _migrated(validate(Record, stored, path)))


def _migrated(record: Record) -> Record:
    """The record in today's format, such that it draws what it was saved with."""
    if record.format == FORMAT:
        return record
    settings = dict(record.settings)
    for section, unsaid in _FORMAT_1_SETTINGS.items():
        own = settings.get(section, {})
        settings[section] = unsaid | own if isinstance(own, dict) else own
    return record.model_copy(update={"format": FORMAT, "settings": settings})


def write_capture(path: Path, pixels: Pixels, shot: Shot, settings: Settings) -> None:
    write_bytes(path, capture_bytes(path, pixels, shot, settings))


def capture_bytes(path: Path, pixels: Pixels, shot: Shot, settings: Settings) -> bytes:
    """The file that is to lie at `path`."""
    record = Record(
        format=FORMAT,
        name=shot.scene.name,
        folders=_folders(shot, path),
        scene=shot.scene.file,
        camera=shot.camera,
        light=shot.lights,
        time=shot.time,
        settings=picture_settings(settings),
    )
    text = PngImagePlugin.PngInfo()
    text.add_text(KEYWORD, json.dumps(record.model_dump()))
    return encode(Image.fromarray(pixels), "png", pnginfo=text)


def picture_settings(settings: Settings) -> dict[str, Any]:
    """The settings that a picture depends on, with the technique under its own name."""
    stored = settings.model_dump(mode="json", exclude={"viewer"})
    stored["shadow"]["technique"] = settings.technique
    return stored


def encode(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def _model_files(scene: SceneFile) -> set[str]:
    return {item.model for item in scene.object if not builtin.is_builtin(item.model)}


def _folders(shot: Shot, path: Path) -> tuple[str, ...]:
    """The relative one holds when a whole project moves, the absolute one when the PNG does."""
    if not _model_files(shot.scene.file):
        return ()
    folder = shot.scene.folder.resolve()
    with suppress(ValueError):  # Windows has no relative path to another drive
        return Path(os.path.relpath(folder, path.resolve().parent)).as_posix(), str(folder)
    return (str(folder),)
