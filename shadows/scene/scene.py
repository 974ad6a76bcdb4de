"""A loaded scene, and a shot of it."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from shadows.errors import InputError, unknown
from shadows.files import DATA, Digests, locate, read_toml
from shadows.limits import MAX_INSTANCES, MAX_PLACED_MESHES, MAX_SCENE_TRIANGLES
from shadows.scene import builtin, formats, hulls
from shadows.scene.animation import Clip
from shadows.scene.camera import Camera
from shadows.scene.description import Object, SceneFile, Sky
from shadows.scene.fixtures import with_models_own
from shadows.scene.instances import Batch, Group
from shadows.scene.light import Light, Sun, each_of
from shadows.scene.model import Model
from shadows.scene.transforms import Array, triple, unit
from shadows.validation import validate

Progress = Callable[[str, float], None]  # what is being done, and the share that is finished

_SCENES = DATA / "assets" / "scenes"
_STAGED_SIZE = 3.0  # metres along the longest side of a model that is shown on its own
_AMBIENT_UNDER_OWN_LIGHTS = 0.3  # or the daylight would drown them
_FOG_DEPTH = 0.15  # density × distance, at which a framed scene still looks clear
_CLEAR_DISTANCE = 75.0  # metres, at which the default density gets there


def quietly(doing: str, share: float) -> None:
    """The Progress that shows nothing."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A scene file with its models loaded, and gathered into batches."""

    name: str
    file: SceneFile
    folder: Path  # that the file's paths start from
    camera: Camera  # the file's, or one that frames the objects
    batches: Sequence[Batch]
    hull: Array  # points whose convex hull holds everything, at every time
    moves: bool
    notes: Sequence[str]
    digests: Digests = field(default_factory=dict)  # of its models' files

    @cached_property
    def levels(self) -> tuple[float, float]:
        """The heights of its lowest point and of its highest."""
        return float(self.hull[:, 1].min()), float(self.hull[:, 1].max())

    @cached_property
    def sphere(self) -> tuple[tuple[float, float, float], float]:
        """The centre and radius of a ball that holds it."""
        low, high = self.hull.min(axis=0), self.hull.max(axis=0)
        return triple((low + high) / 2), math.dist(low, high) / 2

    @property
    def settings(self) -> dict[str, Any]:
        """Its file's settings. With no camera either, the fog is thinned to suit the framing."""
        if self.file.camera or self.camera.distance <= _CLEAR_DISTANCE:
            return self.file.settings
        return {"fog.density": _FOG_DEPTH / self.camera.distance} | self.file.settings

    def shot(self, time: float | None = None) -> "Shot":
        """The scene through its own camera, under its own light."""
        time = self.file.time if time is None else time
        return Shot(self, self.camera, Sun(), time).lit_by(each_of(self.file.light))


@dataclass(frozen=True)
class Shot:
    """All that a picture depends on, apart from the settings."""

    scene: Scene
    camera: Camera
    light: Light  # the first, as it stands at time 0
    time: float
    more_lights: tuple[Light, ...] = ()

    @property
    def lights(self) -> tuple[Light, ...]:
        return self.light, *self.more_lights

    @property
    def light_now(self) -> Light:
        return self.lights_now[0]

    @cached_property
    def lights_now(self) -> Sequence[Light]:
        return tuple(light.at(self.time) for light in self.lights)

    def lit_by(self, lights: Sequence[Light]) -> "Shot":
        return replace(self, light=lights[0], more_lights=tuple(lights[1:]))

    def with_light(self, number: int, light: Light) -> "Shot":
        return self.lit_by([*self.lights[:number], light, *self.lights[number + 1 :]])

    def with_lights_turned(self, degrees: float) -> "Shot":
        return (
            self.lit_by([light.orbited(degrees, 0) for light in self.lights]) if degrees else self
        )

    def light_tables(self) -> Any:
        """The lights as a scene file has them: one table, or a list of several."""
        tables = [light.model_dump() for light in self.lights]
        return tables if self.more_lights else tables[0]

    def check_light(self, number: int, key: str) -> None:
        if not 0 <= number < len(self.lights):
            last = len(self.lights) - 1
            raise InputError(f"{key}: {self.scene.name} has no light {number}; its last is {last}")


def builtin_scenes() -> list[str]:
    return sorted(
        (path.stem for path in _SCENES.glob("*.toml")), key=lambda n: (n != "showcase", n)
    )


def load_scene(source: str | Path, progress: Progress = quietly) -> Scene:
    """Loads a built-in scene by name, a scene file or a model file."""
    name = str(source).lower()
    path = _SCENES / f"{name}.toml" if name in builtin_scenes() else locate(Path(), str(source))
    if path.suffix.lower() == ".toml":
        file = validate(SceneFile, read_toml(path), path)
        return build_scene(path.stem, file, path.absolute().parent, path, progress)
    if not path.suffix:
        raise InputError(unknown("scene", str(source), builtin_scenes()))
    progress(f"Reading {path.name}", 0.0)
    model = formats.read_model(path)
    file = _staged(path, model)
    loaded = {(path.name, 0): model}
    return build_scene(path.stem, file, path.absolute().parent, path, progress, loaded)


def build_scene(
    name: str,
    file: SceneFile,
    folder: Path,
    source: object,
    progress: Progress = quietly,
    loaded: dict[tuple[str, int], Model] | None = None,
) -> Scene:
    """Loads the models that `file` lists, unless they are `loaded`. Errors name `source`."""
    _check_limit(source, sum(item.copies for item in file.object), MAX_INSTANCES, "copies")
    models = dict(loaded or {})
    members: dict[tuple[Model, Clip | None], list[Object]] = defaultdict(list)
    for number, item in enumerate(file.object):
        key = "model"
        try:
            if (item.model, item.seed) not in models:
                progress(f"Loading {item.model}", number / len(file.object))
                models[item.model, item.seed] = _load_model(item, folder)
            model, key = models[item.model, item.seed], "animation"
            members[model, _find_clip(model, item.animation)].append(item)
        except InputError as error:
            raise InputError(f"{source}: object[{number}].{key}: {error}") from error

    file = with_models_own(file, [models[item.model, item.seed] for item in file.object], source)
    placed = [
        (sum(item.copies for item in items) * len(part.nodes), len(part.mesh.triangles))
        for (model, _), items in members.items()
        for part in model.parts
    ]
    _check_limit(source, sum(n * each for n, each in placed), MAX_SCENE_TRIANGLES, "triangles")
    _check_limit(source, sum(n for n, _ in placed), MAX_PLACED_MESHES, "placed meshes")

    groups = [Group(model, clip, items) for (model, clip), items in members.items()]
    points = [group.hull() for group in groups] or [np.array([[-1.0] * 3, [1.0] * 3])]
    hull = hulls.enclose(np.concatenate(points))
    notes = [f"{path}: {note}" for (path, _), model in models.items() for note in model.notes]
    if not groups:
        notes.append(f"{source}: the scene lists no [[object]], so it is empty")
    return Scene(
        name=name,
        file=file,
        folder=folder,
        camera=file.camera or _framing(hull),
        batches=[batch for group in groups for batch in group.batches()],
        hull=hull,
        moves=any(group.moves for group in groups),
        notes=notes,
        digests={path: each for model in models.values() for path, each in model.digests.items()},
    )


def _check_limit(source: object, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{source}: object: {count:,} {what} are past the limit of {limit:,}")


def _load_model(item: Object, folder: Path) -> Model:
    if builtin.is_builtin(item.model):
        return builtin.make(item.model.lower().removeprefix(builtin.PREFIX), item.seed)
    return formats.read_model(locate(folder, item.model))


def _find_clip(model: Model, name: str | None) -> Clip | None:
    if name is None:
        return None
    matches = [clip for key, clip in model.clips.items() if key.lower() == name.lower()]
    if name not in model.clips and len(matches) != 1:
        raise InputError(unknown("clip", name, model.clips))
    return model.clips.get(name, matches[0])


def _framing(hull: Array) -> Camera:
    """A camera that sees all of the hull from above and in front."""
    low, high = hull.min(axis=0), hull.max(axis=0)
    centre = (low + high) / 2
    radius = max(float(np.linalg.norm(hull - centre, axis=1).max()), 1e-3)
    eye = centre + unit((0.5, 0.45, 1.0)) * radius / math.sin(math.radians(19))
    return Camera.model_construct(position=triple(eye), target=triple(centre))


def _staged(path: Path, model: Model) -> SceneFile:
    """A scene that stands the model on a floor at a size that suits the fog and the light."""
    clip = next(iter(model.clips), None)
    hull = model.hull(_find_clip(model, clip))
    low, high = hull.min(axis=0), hull.max(axis=0)
    scale = _STAGED_SIZE / (float((high - low).max()) or _STAGED_SIZE)
    lowest = model.hull()[:, 1].min()  # the rest pose stands on its feet
    foot = np.array([(low[0] + high[0]) / 2, lowest, (low[2] + high[2]) / 2])
    clearance = (0.0, 0.002, 0.0)  # or a flat underside would fight the floor for the same pixels
    shown = {"model": path.name, "position": triple(clearance - foot * scale), "scale": scale}
    floor = {"model": "builtin:floor", "scale": 40, "color": (0.72, 0.70, 0.66)}
    camera = _framing((hull - foot) * scale)
    own = {"animation": clip, "lights": bool(model.lights), "camera": bool(model.cameras)}
    sun = {"light": Sun(direction=(0.7, -0.8, -0.5), angular_diameter_degrees=4.0)}
    dim = {"look.ambient_level": _AMBIENT_UNDER_OWN_LIGHTS}
    file = {
        "camera": camera,
        **({} if model.lights else sun),
        "sky": Sky(),
        "object": [shown | own, floor],
        "settings": {"fog.density": 0.012, "shadow.scene_fit_distance": 2.5 * camera.distance}
        | (dim if model.lights else {}),
    }
    return validate(SceneFile, file, path)
