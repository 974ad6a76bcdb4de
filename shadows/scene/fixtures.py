"""Takes the lights and cameras that models bring into the scene that lists them."""

from collections.abc import Sequence
from typing import Any

from shadows.errors import InputError, unknown
from shadows.limits import MAX_LIGHTS
from shadows.scene import transforms
from shadows.scene.camera import Camera
from shadows.scene.description import SceneFile
from shadows.scene.instances import world_from_model
from shadows.scene.light import each_of
from shadows.scene.model import Model
from shadows.scene.transforms import triple
from shadows.validation import validate


def with_models_own(file: SceneFile, models: Sequence[Model], source: object) -> SceneFile:
    """The file as if it had spelt them out. `models` has the model of each object."""
    if not any(item.lights or item.camera for item in file.object):
        return file
    lights = list(each_of(file.light)) if "light" in file.model_fields_set else []
    tables: dict[str, Any] = {}
    for number, (item, model) in enumerate(zip(file.object, models, strict=True)):
        where, matrices = f"{source}: object[{number}]", world_from_model(item)
        if item.lights:
            if not model.lights:
                raise InputError(f"{where}.lights: {item.model} has none")
            if (count := len(lights) + len(matrices) * len(model.lights)) > MAX_LIGHTS:
                raise InputError(
                    f"{where}.lights: {count:,} lights are past the limit of {MAX_LIGHTS}"
                )
            lights += [light.moved(matrix) for matrix in matrices for light in model.lights]
        if item.camera:
            own = _camera(model, item.camera, where)
            position, target = map(
                triple, transforms.apply(matrices[0], [own.position, own.target])
            )
            tables["camera"] = own.model_dump() | {"position": position, "target": target}
    tables["light"] = [light.model_dump() for light in lights] or file.light
    tables["object"] = [
        o.model_copy(update={"lights": False, "camera": False}) for o in file.object
    ]
    return validate(SceneFile, dict(file) | tables, source)


def _camera(model: Model, wanted: bool | str, where: str) -> Camera:
    for name, camera in model.cameras.items():
        if wanted is True or name.lower() == str(wanted).lower():
            return camera
    raise InputError(f"{where}.camera: {unknown('camera', str(wanted), model.cameras)}")
