"""Takes the lights and cameras that models bring into the scene that lists them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shadows.errors import InputError, unknown
from shadows.limits import MAX_LIGHTS
from shadows.scene.camera import Camera
from shadows.scene.description import SceneFile
from shadows.scene.instances import Actor
from shadows.scene.light import Light, each_of
from shadows.scene.model import Model
from shadows.scene.transforms import Array
from shadows.validation import validate


def with_models_own(file: SceneFile, actors: Sequence[Actor], source: object) -> SceneFile:
    """The file as if it had spelt them out. `actors` has one for each object."""
    if not any(item.lights or item.camera for item in file.object):
        return file
    lights = each_of(file.light) if "light" in file.model_fields_set else ()
    listed = [light.model_dump() for light in lights]
    tables: dict[str, Any] = {}
    for number, actor in enumerate(actors):
        where, item, model = f"{source}: object[{number}]", actor.item, actor.model
        if item.lights:
            if not model.lights:
                raise InputError(f"{where}.lights: {item.model} has none")
            if (count := len(listed) + item.copies * len(model.lights)) > MAX_LIGHTS:
                raise InputError(
                    f"{where}.lights: {count:,} lights are past the limit of {MAX_LIGHTS}"
                )
            for copy in range(item.copies):
                for light in model.lights:
                    matrix, mount = _placing(light, actor, number, copy, 0.0)
                    listed.append(light.moved(matrix).model_dump() | mount)
        if item.camera:
            camera = _camera(model, item.camera, where)
            matrix, mount = _placing(camera, actor, number, 0, file.time)
            tables["camera"] = camera.carried(matrix).model_dump() | mount
    tables["light"] = listed or file.light
    tables["object"] = [
        o.model_copy(update={"lights": False, "camera": False}) for o in file.object
    ]
    return validate(SceneFile, dict(file) | tables, source)


def _placing(
    fixture: Light | Camera, actor: Actor, number: int, copy: int, time: float
) -> tuple[Array, dict[str, Any]]:
    """From where a fixture rests in its model to where it stands at `time`; and its mount."""
    assert fixture.follows
    node = fixture.follows[2]
    if not actor.moves(node):
        return actor.world_from_model(copy), {"follows": None}
    rest, now = (actor.world_from_node(copy, node, t) for t in (None, time))
    return now @ np.linalg.inv(rest) @ actor.world_from_model(copy), {
        "follows": (number, copy, node)
    }


def _camera(model: Model, wanted: bool | str, where: str) -> Camera:
    for name, camera in model.cameras.items():
        if wanted is True or name.lower() == str(wanted).lower():
            return camera
    raise InputError(f"{where}.camera: {unknown('camera', str(wanted), model.cameras)}")
