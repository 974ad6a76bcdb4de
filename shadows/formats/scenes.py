"""Loads a scene: a built-in one, a scene file with its models, or a model on its own."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from shadows import builtin
from shadows.errors import InputError, unknown
from shadows.files import DATA, locate, read_toml
from shadows.formats.models import READERS, read_model
from shadows.formats.skies import is_sky, with_its_sky
from shadows.limits import MAX_INSTANCES
from shadows.scene import transforms
from shadows.scene.description import Object, SceneFile, Sky
from shadows.scene.framing import Body
from shadows.scene.interior import shown_inside
from shadows.scene.light import Sun
from shadows.scene.model import Model
from shadows.scene.scene import Progress, Scene, assemble_scene, check_limit, framing, quietly
from shadows.scene.transforms import Array, triple
from shadows.scene.up_axis import stands_on_z
from shadows.validation import validate

_SCENES = DATA / "assets" / "scenes"
_WITH_NO_UP_AXIS = (".obj", ".off", ".ply", ".stl")
_STAGED_SIZE = 3.0  # metres along the longest side of a model that is shown on its own
_AMBIENT_UNDER_OWN_LIGHTS = 0.3  # or the daylight would drown them


def builtin_scenes() -> list[str]:
    return sorted(
        (path.stem for path in _SCENES.glob("*.toml")), key=lambda n: (n != "showcase", n)
    )


def is_model(source: str | Path) -> bool:
    return Path(source).suffix.lower() in READERS


def load_scene(source: str | Path, progress: Progress = quietly, up: str | None = None) -> Scene:
    """Loads a built-in scene by name, a scene file, or a model file with this axis `up`."""
    name = str(source).lower()
    path = _SCENES / f"{name}.toml" if name in builtin_scenes() else locate(Path(), str(source))
    if path.suffix.lower() == ".toml":
        file = validate(SceneFile, read_toml(path), path)
        return build_scene(path.stem, file, path.absolute().parent, path, progress)
    if is_sky(path):
        raise InputError(f"{source}: it is a sky; name a scene, and give this with --sky")
    if not path.suffix:
        raise InputError(unknown("scene", str(source), builtin_scenes()))
    progress(f"Reading {path.name}", 0.0)
    model = read_model(path)
    kind = path.suffix.lower()
    if not up and kind in _WITH_NO_UP_AXIS and stands_on_z(model, is_usually_z_up=kind == ".stl"):
        note = "it stands on the plane z = 0, so z is taken as up; --up y or F4 turns it back"
        up, model = "z", replace(model, notes=[*model.notes, note])
    file, bounds = _staged(path, model, up or "y")
    loaded = {(path.name, 0): model}
    scene = build_scene(path.stem, file, path.absolute().parent, path, progress, loaded)
    return shown_inside(scene, bounds)


def build_scene(
    name: str,
    file: SceneFile,
    folder: Path,
    source: object,
    progress: Progress = quietly,
    loaded: dict[tuple[str, int], Model] | None = None,
) -> Scene:
    """Loads the models that `file` lists, unless they are `loaded`. Errors name `source`."""
    check_limit(source, sum(item.copies for item in file.object), MAX_INSTANCES, "copies")
    models = dict(loaded or {})
    for number, item in enumerate(file.object):
        if (item.model, item.seed) not in models:
            progress(f"Loading {item.model}", number / len(file.object))
            try:
                models[item.model, item.seed] = _load_model(item, folder)
            except InputError as error:
                raise InputError(f"{source}: object[{number}].model: {error}") from error
    each = [models[item.model, item.seed] for item in file.object]
    scene = assemble_scene(name, file, folder, source, each)
    has_light = "light" in file.model_fields_set or any(item.lights for item in file.object)
    try:
        return with_its_sky(scene, has_light)
    except InputError as error:
        raise InputError(f"{source}: sky.image: {error}") from error


def _load_model(item: Object, folder: Path) -> Model:
    if builtin.is_builtin(item.model):
        return builtin.make(item.model.lower().removeprefix(builtin.PREFIX), item.seed)
    return read_model(locate(folder, item.model))


def _staged(path: Path, model: Model, up: str) -> tuple[SceneFile, Array]:
    """A scene that stands the model on a floor at a size that suits the fog and the light.

    With it come the lowest and the highest corner of the model's main body there.
    """
    clip = next(iter(model.clips), None)
    turn = transforms.rotation(transforms.X, -90 * (up == "z"))
    body = Body(model)
    if (subject := body.subject_on_ground(turn)) is not None:
        hull = resting = subject
    else:
        whole = model.hull(next(iter(model.clips.values()), None))
        kept = body.without_strays(whole)
        hull, resting = (
            transforms.apply(turn, e) for e in (kept, model.hull() if kept is whole else kept)
        )
    low, high = hull.min(axis=0), hull.max(axis=0)
    scale = _STAGED_SIZE / (float((high - low).max()) or _STAGED_SIZE)
    lowest = resting[:, 1].min()  # the rest pose stands on its feet
    foot = np.array([(low[0] + high[0]) / 2, lowest, (low[2] + high[2]) / 2])
    clearance = (0.0, 0.002, 0.0)  # or a flat underside would fight the floor for the same pixels
    shown = {"model": path.name, "position": triple(clearance - foot * scale), "scale": scale}
    floor = {"model": "builtin:floor", "scale": 40, "color": (0.72, 0.70, 0.66)}
    camera = framing((hull - foot) * scale)
    own = {"up": up, "animation": clip, "lights": bool(model.lights), "camera": bool(model.cameras)}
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
    return validate(SceneFile, file, path), (np.array([low, high]) - foot) * scale
