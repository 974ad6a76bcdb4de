"""Tells whether a model is an interior, and finds a camera inside it."""

from dataclasses import replace
from itertools import product

import numpy as np

from shadows.scene.camera import Camera
from shadows.scene.geometry import Floats
from shadows.scene.light import each_of
from shadows.scene.scene import Scene
from shadows.scene.still import still_batches
from shadows.scene.tracer import FAR, Group, Hits, Tracer
from shadows.scene.transforms import Array, area_vectors, triple, unit

_WAYS = unit(np.random.default_rng(0).normal(size=(96, 3))).astype(np.float32)
_SAMPLES, _MOST_TRIANGLES = 300, 200_000
_SHUT_IN = 0.1  # of the rays from a point get out, at most
_HIDDEN = 0.6  # of an interior's triangles are shut in, at least
_ROOMY = 0.12  # of the model's size, that most rays from a place for the eye get
_SHORT_OF_IT = 0.99  # of the way to a point of a surface, or that surface would hide it
_FOV_DEGREES = 62.0


def shown_inside(scene: Scene, bounds: Array) -> Scene:
    """The scene, made to show any inside of its first object, which lies within `bounds`."""
    model = scene.actors[0].model
    own = [batch for batch in scene.batches if batch.group.model is model]
    walls = Tracer(still_batches(own, _MOST_TRIANGLES), 0.0, np.zeros(3), 0.5).opaque
    if not walls.geometries or model.cameras:
        return scene
    if camera := _camera_inside(scene, walls, bounds):
        return replace(scene, camera=camera, file=scene.file.model_copy(update={"camera": camera}))
    rays = unit(scene.camera.rays(np.arange(1024), (32, 32))).astype(np.float32)
    hits = _first_hits(walls, np.array(scene.camera.position, np.float32), rays)
    if model.lights or 2 * walls.backs(hits, rays).sum() <= (hits["geomID"] >= 0).sum():
        return scene
    # The camera looks in through walls that would keep all light out, as with a scan of a room.
    settings = scene.file.settings | {"look.bounce": False}
    return replace(scene, file=scene.file.model_copy(update={"settings": settings}))


def _first_hits(walls: Group, eye: Floats, ways: Floats) -> Hits:
    return walls.first_hits(np.tile(eye, (len(ways), 1)), ways, np.full(len(ways), FAR))


def _camera_inside(scene: Scene, walls: Group, bounds: Array) -> Camera | None:
    """If the walls shut in a lamp or most of the detail, and there is light to see by."""
    (low, high), size = bounds, float(np.ptp(bounds, axis=0).max())
    fractions = np.array(
        list(product(np.linspace(0.1, 0.9, 7), (0.4, 0.55), np.linspace(0.9, 0.1, 7)))
    )
    eyes = (low + fractions * (high - low)).astype(np.float32)
    reach, backs = _looking_round(walls, eyes)
    escapes = (reach >= FAR).mean(axis=1)
    is_room = (escapes < 0.45) & (np.median(reach, axis=1) > _ROOMY * size) & (backs < 0.5)
    is_room &= reach.min(axis=1) > 0.03 * size
    if not (is_room & (escapes < _SHUT_IN)).any():
        return None

    centres, lifts = _some_triangles(walls)
    sides = [centres + way * 1e-4 * size * lifts for way in (1, -1)]
    is_hidden = np.all([_is_shut_in(walls, side) for side in sides], axis=0)
    lamps = np.array([each.place for each in each_of(scene.file.light) if each.place], "f4")
    has_lamp = len(lamps) and _is_shut_in(walls, lamps).any()
    has_light = has_lamp or scene.has_emission or escapes[is_room & (escapes < _SHUT_IN)].any()
    if not (has_light and (has_lamp or is_hidden.mean() > _HIDDEN)):
        return None
    subjects = centres[is_hidden] if is_hidden.any() else centres
    outside = np.array(scene.camera.position, "f4")
    if is_hidden.any() and walls.in_sight(outside, subjects, _SHORT_OF_IT).mean() > _SHUT_IN:
        return None  # as in a box with no front
    cameras = [_looking_at(walls, eye, subjects, (low + high) / 2) for eye in eyes[is_room]]
    return _with_room_to_orbit(walls, max(cameras, key=lambda pair: pair[0])[1])


def _with_room_to_orbit(walls: Group, camera: Camera) -> Camera:
    """The same view, with its target drawn in to where walls least hinder an orbit."""

    def free_steps(candidate: Camera) -> int:
        path = np.array([candidate.orbited(yaw, 0).position for yaw in range(0, 361, 10)], "f4")
        is_open = walls.in_sight(path[:-1], path[1:])
        return sum(int(is_open[::way].cumprod().sum()) for way in (1, -1))

    arm = np.subtract(camera.target, camera.position)
    targets = (triple(camera.position + share * arm) for share in np.linspace(1, 0.3, 15))
    return max((camera.model_copy(update={"target": each}) for each in targets), key=free_steps)


def _looking_round(walls: Group, points: Floats) -> tuple[Floats, Array]:
    """How far each point's rays get, and the share of them that meet back faces."""
    starts, ways = points.repeat(len(_WAYS), axis=0), np.tile(_WAYS, (len(points), 1))
    hits = walls.first_hits(starts, ways, np.full(len(starts), FAR))
    reach = np.where(hits["geomID"] < 0, FAR, hits["tfar"]).reshape(len(points), -1)
    return reach, walls.backs(hits, ways).reshape(len(points), -1).mean(axis=1)


def _is_shut_in(walls: Group, points: Floats) -> Array:
    return np.asarray((_looking_round(walls, points)[0] >= FAR).mean(axis=1) < _SHUT_IN)


def _some_triangles(walls: Group) -> tuple[Floats, Floats]:
    """The centres and normals of a sample."""
    corners = np.concatenate([each.vertices[each.triangles] for each in walls.geometries])
    corners = np.random.default_rng(0).permutation(corners)[:_SAMPLES]
    return corners.mean(axis=1), unit(area_vectors(corners)).astype(np.float32)


def _looking_at(walls: Group, eye: Floats, subjects: Floats, middle: Array) -> tuple[float, Camera]:
    """A camera at this eye, after a score for many subjects, and little sky or near wall."""
    seen, ways = walls.in_sight(eye, subjects, _SHORT_OF_IT), unit(subjects - eye)
    target = (subjects[seen].mean(axis=0) + middle) / 2 if seen.any() else middle
    target = np.add(target, (0, 0, -1e-3))  # so that it is not the eye
    in_view = ways @ unit(target - eye) > np.cos(np.radians(_FOV_DEGREES / 2))
    camera = Camera(position=triple(eye), target=triple(target), fov_degrees=_FOV_DEGREES)
    rays = unit(camera.rays(np.arange(144), (16, 9))).astype(np.float32)
    hits = _first_hits(walls, eye, rays)
    depth = np.quantile(np.where(hits["geomID"] < 0, 0, hits["tfar"]), 0.3)
    return float((seen & in_view).mean() + 0.01) * camera.distance * float(depth), camera
