"""A capture is a PNG that carries all that is needed to draw it again."""

import io
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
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
from shadows.settings import EFFECTS, Settings, flatten
from shadows.settings.migration import migrated
from shadows.techniques import TECHNIQUES, plugins
from shadows.validation import Table, validate

KEYWORD = "jfa-shadows"  # of the PNG text chunk that holds the Record, as JSON
FORMAT: Final = 2

# What formats 1 and 2 drew without saying so.
_UNSAID = {"image.samples": 1, "sweep.fast.layers": 2, "sweep.fast.map_scale": 1}
_UNSAID |= dict.fromkeys(("look.bounce", "look.bloom", "image.auto_exposure"), False)
# And format 1 alone. A capture's own settings are laid over these.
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
    folders: tuple[str, ...]  # where the scene's paths may start, tried in turn
    scene: SceneFile
    camera: Camera
    light: Lights
    time: float
    settings: dict[str, Any]  # laid over the defaults, so that new settings may be added
    techniques: tuple[str, ...] = ()  # the files of users' own, each as `folders` are
    technique_names: tuple[str, ...] = ()  # what the settings call each; its stem if left out
    digests: dict[str, str] = Field(default_factory=dict)  # of the model files, from the folder


@dataclass(frozen=True)
class Capture:
    """A capture that has been read."""

    path: Path
    pixels: Pixels
    record: Record

    def load_shot(self, progress: Progress = quietly) -> Shot:
        record, models = self.record, _model_files(self.record.scene)
        folders = [place.resolve() for way in (*record.folders, ".") for place in self._places(way)]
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

    def own_settings(self) -> dict[str, Any]:
        """Offers its techniques, and gives its settings under the names that those have now."""
        record = self.record
        places: dict[str, list[Path]] = defaultdict(list)
        stems = (plugins.plain_name(PureWindowsPath(way).stem) for way in record.techniques)
        for name, way in zip(record.technique_names or stems, record.techniques, strict=False):
            places[name] += self._places(way)
        names = {name: self._offered(paths) for name, paths in places.items()}

        def renamed(text: str, separator: str) -> str:
            name, *rest = text.split(separator, 1)
            return separator.join([names.get(name, name), *rest])

        settings = {renamed(key, "."): value for key, value in record.settings.items()}
        setups = settings.keys() & plugins.NAMING_KEYS
        return settings | {key: renamed(str(settings[key]), ":") for key in setups}

    def _places(self, way: str) -> list[Path]:
        return [locate(start, way) for start in (self.path.parent, Path())]

    def _offered(self, paths: Sequence[Path]) -> str:
        """A file that the user has offered under the same name takes the place of its own."""
        found = (path for path in (*paths, self.path.parent / paths[0].name) if path.is_file())
        path = next(found, paths[0])
        return plugins.stand_in(path) or plugins.offer(path, self.path)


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
    unsaid = _UNSAID | (_FORMAT_1_SETTINGS if record.format == 1 else {})
    settings = unsaid | migrated(record.settings)
    return record.model_copy(update={"format": FORMAT, "settings": settings})


def write_capture(path: Path, pixels: Pixels, shot: Shot, settings: Settings) -> None:
    write_bytes(path, capture_bytes(path, pixels, shot, settings))


def capture_bytes(path: Path, pixels: Pixels, shot: Shot, settings: Settings) -> bytes:
    """The file that is to lie at `path`."""
    text = PngImagePlugin.PngInfo()
    text.add_text(KEYWORD, json.dumps(record_of(path, shot, settings).model_dump()))
    return encode(Image.fromarray(pixels), "png", pnginfo=text)


def record_of(path: Path, shot: Shot, settings: Settings) -> Record:
    scene, own = shot.scene, plugins.in_use(settings)
    stored = {
        "format": FORMAT,
        "name": shot.scene.name,
        "folders": ways_to(path, scene.folder) if _model_files(scene.file) else (),
        "scene": _without_private_paths(scene),
        "camera": shot.camera,
        "light": shot.lights,
        "time": shot.time,
        "settings": picture_settings(settings),
        "techniques": [way for file in own.values() for way in ways_to(path, file)],
        "technique_names": [name for name, file in own.items() for _ in ways_to(path, file)],
        "digests": _digests(shot.scene),
    }
    return validate(Record, stored, path)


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
    """With the sky's image, if it has one."""
    models = {item.model for item in scene.object if not builtin.is_builtin(item.model)}
    return models | {scene.sky.image} if scene.sky and scene.sky.image else models


def ways_to(capture: Path, path: Path) -> list[str]:
    """From the PNG, if a project moves; and from the working folder, if the PNG does."""
    starts = [capture.parent, *[Path()] * path.resolve().is_relative_to(Path.cwd().resolve())]
    return list(dict.fromkeys(path_from(start, path) for start in starts))


def _without_private_paths(scene: Scene) -> SceneFile:
    """Its models are named from its folder, and its settings are stored elsewhere in a capture."""

    def relative(name: str) -> str:
        is_plain = builtin.is_builtin(name) or not (Path(name).anchor or ".." in name)
        return name if is_plain else path_from(scene.folder, locate(scene.folder, name))

    naming_files, sky = {*plugins.NAMING_KEYS, "viewer.captures"}, scene.file.sky
    kept = {k: v for k, v in flatten(scene.file.settings).items() if k not in naming_files}
    objects = tuple(o.model_copy(update={"model": relative(o.model)}) for o in scene.file.object)
    if sky and sky.image:
        sky = sky.model_copy(update={"image": relative(sky.image)})
    return scene.file.model_copy(update={"object": objects, "sky": sky, "settings": kept})


def _digests(scene: Scene) -> dict[str, str]:
    return {path_from(scene.folder, path): each for path, each in scene.digests.items()}
