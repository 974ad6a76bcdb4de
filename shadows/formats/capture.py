"""A capture is a PNG that carries all that is needed to draw it again."""

import io
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Final, Literal

import numpy as np
from PIL import Image, PngImagePlugin
from pydantic import Field

from shadows import builtin
from shadows.errors import InputError
from shadows.files import locate, path_from, read_bytes, write_bytes
from shadows.formats.scenes import build_scene
from shadows.limits import MAX_MODEL_BYTES
from shadows.scene.camera import Camera
from shadows.scene.description import SceneFile
from shadows.scene.light import Lights, each_of
from shadows.scene.model import Pixels
from shadows.scene.scene import Progress, Scene, Shot, quietly
from shadows.settings import EFFECTS, Settings
from shadows.settings.migration import migrated
from shadows.techniques import TECHNIQUES, plugins
from shadows.validation import Table, validate

KEYWORD = "jfa-shadows"  # of the PNG text chunk that holds the Record, as JSON
FORMAT: Final = 2

# What format 1 drew without saying so. Its own settings are laid over these.
_FORMAT_1_SETTINGS = {
    "shadow.fit": "scene",
    "shadow.layers": 1,
    "shadow.denoise_pixels": 5,
    "pcss.denoise_pixels": 5,
    **{f"look.{effect}": False for effect in EFFECTS},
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
    techniques: tuple[str, ...] = ()  # the files of users' own, each as `folders` are
    digests: dict[str, str] = Field(default_factory=dict)  # of the model files, from the folder


@dataclass(frozen=True)
class Capture:
    """A capture that has been read."""

    path: Path
    pixels: Pixels
    record: Record

    def load_shot(self, progress: Progress = quietly) -> Shot:
        self.offer_techniques()
        record, models = self.record, _model_files(self.record.scene)
        folders = [(self.path.parent / folder).resolve() for folder in (*record.folders, ".")]
        complete = (f for f in folders if all(locate(f, model).is_file() for model in models))
        folder = next(complete, folders[0])
        scene = build_scene(record.name, record.scene, folder, self.path, progress)
        now = _digests(scene)
        notes = [
            f"{self.path}: {name} has changed since, so the picture may differ"
            for name, digest in record.digests.items()
            if now.get(name, digest) != digest
        ]
        scene = replace(scene, notes=[*scene.notes, *notes])
        return replace(scene.shot(record.time), camera=record.camera).lit_by(each_of(record.light))

    def offer_techniques(self) -> None:
        """One that the command line has offered under the same name takes the place of its own."""
        places: dict[str, list[Path]] = {}
        for written in self.record.techniques:
            path = locate(self.path.parent, written)
            places.setdefault(path.name, []).append(path)
        for name, paths in places.items():
            if not any(path.name == name for path in plugins.offered().values()):
                found = (path for path in (*paths, self.path.parent / name) if path.is_file())
                plugins.offer(next(found, paths[0]), self.path)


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
    settings = (_FORMAT_1_SETTINGS if record.format == 1 else {}) | migrated(record.settings)
    return record.model_copy(update={"format": FORMAT, "settings": settings})


def write_capture(path: Path, pixels: Pixels, shot: Shot, settings: Settings) -> None:
    write_bytes(path, capture_bytes(path, pixels, shot, settings))


def capture_bytes(path: Path, pixels: Pixels, shot: Shot, settings: Settings) -> bytes:
    """The file that is to lie at `path`."""
    own = plugins.in_use(settings).values()
    stored = {
        "format": FORMAT,
        "name": shot.scene.name,
        "folders": _ways(path, shot.scene.folder) if _model_files(shot.scene.file) else (),
        "scene": shot.scene.file,
        "camera": shot.camera,
        "light": shot.lights,
        "time": shot.time,
        "settings": picture_settings(settings),
        "techniques": [way for file in own for way in _ways(path, file)],
        "digests": _digests(shot.scene),
    }
    record = validate(Record, stored, path)
    text = PngImagePlugin.PngInfo()
    text.add_text(KEYWORD, json.dumps(record.model_dump()))
    return encode(Image.fromarray(pixels), "png", pnginfo=text)


def picture_settings(settings: Settings) -> dict[str, Any]:
    """The settings that a picture depends on, with the technique under its own name."""
    unused = (
        TECHNIQUES[name].options for name in plugins.offered().keys() - plugins.in_use(settings)
    )
    stored = settings.model_dump(mode="json", exclude={"viewer", *(t.section for t in unused if t)})
    stored["shadow"]["technique"] = settings.technique
    return stored


def encode(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def _model_files(scene: SceneFile) -> set[str]:
    return {item.model for item in scene.object if not builtin.is_builtin(item.model)}


def _ways(capture: Path, path: Path) -> tuple[str, str]:
    """The relative one holds when a whole project moves, the absolute one when the PNG does."""
    return path_from(capture.parent, path), str(path.resolve())


def _digests(scene: Scene) -> dict[str, str]:
    return {path_from(scene.folder, path): each for path, each in scene.digests.items()}
