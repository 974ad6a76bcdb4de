"""A glTF file's cameras and its KHR_lights_punctual, where their nodes stand at rest."""

import math
from dataclasses import replace
from itertools import chain, count
from typing import Any

import numpy as np

from shadows.formats.models import gltf_schema as schema
from shadows.formats.models.gltf_file import GltfFile
from shadows.limits import MAX_LIGHTS
from shadows.scene.camera import Camera
from shadows.scene.clearance import Obstacles, fitted_radius
from shadows.scene.framing import Body
from shadows.scene.light import Light, Point, Spot, Sun
from shadows.scene.model import Model, srgb
from shadows.scene.transforms import Array, triple, unit
from shadows.validation import validate

_PUNCTUAL = "KHR_lights_punctual"
# A punctual light has no size, and a file has no exposure. These stand in for both.
_RADIUS_FRACTION, _SUN_DEGREES = 0.01, 2.0  # the first, of the model's diagonal
_EXPOSED = 2.4  # the intensity of the brightest light at the model's middle
_LEAST_DISTANCE = 0.25  # of the diagonal, for a light or a camera that stands at that middle


def with_fixtures(model: Model, file: GltfFile, shown: list[int], visible: list[int]) -> Model:
    """The model with the cameras of the `shown` nodes, and the lights of the `visible` ones."""
    document = file.document
    nodes = {number: document.nodes[number] for number in shown}
    nodes = {
        n: node
        for n, node in nodes.items()
        if node.camera is not None or _PUNCTUAL in node.extensions
    }
    if not (nodes and model.parts):
        return model
    listed = validate(schema.Lights, document.extensions.get(_PUNCTUAL, {}), file.path).lights
    hull, pose, notes = (
        Body(model).without_strays(model.hull()),
        model.rig.pose(),
        list(model.notes),
    )
    low, high = hull.min(axis=0), hull.max(axis=0)
    diagonal = math.dist(low, high) or 1.0
    widest = _RADIUS_FRACTION * diagonal
    has_bulbs = any(source.type == "point" for source in listed)  # they alone ask for obstacles
    obstacles = Obstacles([(p.mesh, p.model_from_mesh(pose)) for p in model.parts if has_bulbs])
    cameras: dict[str, Camera] = {}
    lights: list[tuple[float, Light]] = []
    for number, node in nodes.items():
        position, forward = pose[number, :3, 3], -unit(pose[number, :3, 2])
        distance = max(math.dist(position, (low + high) / 2), _LEAST_DISTANCE * diagonal)
        aimed: dict[str, Any] = {
            "position": triple(position),
            "target": triple(position + distance * forward),
        }
        aimed["follows"] = (0, 0, number)
        if node.camera is not None:
            given = node.name or document.cameras[node.camera].name or f"camera{node.camera}"
            names = chain([given], (f"{given}-{n}" for n in count(2)))
            name = next(each for each in names if each.lower() not in map(str.lower, cameras))
            if lens := document.cameras[node.camera].perspective:
                degrees = min(max(math.degrees(lens.yfov), 0.1), 170)
                cameras[name] = validate(Camera, aimed | {"fov_degrees": degrees}, file.path)
            else:
                notes.append(f"its camera {name!r} is orthographic, and is left out")
        if _PUNCTUAL in node.extensions and number in visible:
            source = listed[node.extensions[_PUNCTUAL]["light"]]
            lux = source.intensity / (1 if source.type == "directional" else distance**2)
            radius = widest  # a spot is fitted once it stands in front of its lens
            if source.type == "point":
                radius = fitted_radius(widest, obstacles.to_surface(triple(position), 2 * widest))
            lights += [(lux, _light(source, aimed, forward, distance, radius))] * (lux > 0)
    if len(lights) > MAX_LIGHTS:
        notes.append(f"only the brightest {MAX_LIGHTS} of its {len(lights)} lights are used")
    lights = sorted(lights, key=lambda pair: -pair[0])[:MAX_LIGHTS]
    # Many lights seldom all fall on one place, so they add up as errors do.
    exposure = _EXPOSED / (math.hypot(*(lux for lux, _ in lights)) or 1)
    exposed = [
        light.model_copy(update={"intensity": light.intensity * lux * exposure})
        for lux, light in lights
    ]
    return replace(model, lights=exposed, cameras=cameras, notes=notes)


def _light(
    source: schema.Light, aimed: dict[str, Any], forward: Array, distance: float, radius: float
) -> Light:
    """With the intensity that is 1 at `distance`."""
    keys: dict[str, Any] = {"color": triple(srgb(np.array(source.color))), "intensity": 1.0}
    keys["follows"] = aimed["follows"]
    if source.type == "directional":
        return Sun(direction=triple(forward), angular_diameter_degrees=_SUN_DEGREES, **keys)
    keys |= {"radius": radius, "range": source.range}
    if source.type == "point":
        keys |= {"position": aimed["position"], "intensity": distance**2}
        return Point(**keys)
    degrees = min(max(2 * math.degrees(source.spot.outer_cone_angle), 0.1), 170)
    inner = min(max(2 * math.degrees(source.spot.inner_cone_angle), 0), degrees)
    return Spot(cone_degrees=degrees, inner_cone_degrees=inner, **aimed | keys)
