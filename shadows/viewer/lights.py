"""Picks, moves, adds and removes lights. The picked one is the setting `image.light`."""

import math
from typing import Any

import numpy as np

from shadows.formats.request import with_shot_changes
from shadows.scene import transforms
from shadows.scene.camera import Camera
from shadows.scene.light import Light, Point, Rect, Spot, Sun
from shadows.scene.transforms import Array, triple
from shadows.viewer.session import Session

GRIP = 0.025  # a marker's radius, as a fraction of the window's height
_SUN_DISTANCE = 0.3  # of its marker from the camera's target, as a fraction of the camera's


def picked(session: Session) -> Light:
    return session.shot.lights[session.settings.image.light]


def pick(session: Session, number: int) -> None:
    session.change({"image.light": number})
    session.say(f"Light {number} is picked: a {picked(session).kind}")


def replace_picked(session: Session, light: Light) -> None:
    session.shot = session.shot.with_light(session.settings.image.light, light)


def edit(session: Session, key: str, value: Any) -> None:
    """Changes one key of the picked light, as --set would."""
    number = session.settings.image.light
    with session.reporting():
        session.relight(
            with_shot_changes(session.shot, {f"light.{number}.{key}": value}, "panel").lights
        )


def add(session: Session, kind: str) -> None:
    """Above the middle of the view, at a size and a brightness that suit its scale."""
    camera, lights = session.shot.camera, session.shot.lights
    height = camera.distance * float(camera.half_extent(1.0)[1]) / 2
    right = camera.view_from_world[0, :3] * height * math.sin(2.4 * len(lights))
    position, target = triple(camera.target + right + (0, height, 0)), camera.target
    made: dict[str, Light] = {
        "sun": Sun(direction=triple(np.subtract(target, position)), intensity=1.2),
        "spot": Spot(position=position, target=target, radius=height / 12),
        "point": Point(position=position, radius=height / 16, intensity=min(2 * height**2, 1e12)),
        "rect": Rect(position=position, target=target, size=(height / 2, height / 8)),
    }
    if session.relight([*lights, made[kind]]):
        pick(session, len(lights))


def remove(session: Session) -> None:
    lights, number = list(session.shot.lights), session.settings.image.light
    if len(lights) == 1:
        session.say("The last light stays. Set its intensity to 0 to put it out.")
        return
    del lights[number]
    session.change({"image.light": max(number - 1, 0)})
    if session.relight(lights):
        session.say(f"Light {number} is removed")


def markers(session: Session) -> dict[int, tuple[float, float]]:
    """Where the lights in front of the camera are, in window heights from the top left."""
    camera, (width, height) = session.shot.camera, session.window_size
    half, found = float(camera.half_extent(1.0)[1]), {}
    for number, light in enumerate(session.shot.lights_now):
        x, y, z = _in_view(camera, light).tolist()
        if z < 0:
            found[number] = (width / height + x / -z / half) / 2, (1 - y / -z / half) / 2
    return found


def marker_at(session: Session, pointer: tuple[float, float]) -> int | None:
    gaps = {number: math.dist(pointer, at) for number, at in markers(session).items()}
    return min((n for n in gaps if gaps[n] < GRIP), key=gaps.__getitem__, default=None)


def drag(session: Session, right: float, down: float) -> None:
    """Keeps the picked light's marker under a pointer that has moved by so many window heights."""
    camera, light = session.shot.camera, picked(session)
    now = light.at(session.shot.time)
    metres = -2 * _in_view(camera, now)[2] * camera.half_extent(1.0)[1]
    offset = np.array([right, -down, 0]) @ camera.view_from_world[:3, :3] * metres
    turn = transforms.rotation(transforms.Y, -light.turn_degrees_per_second * session.shot.time)
    offset = turn[:3, :3] @ offset
    if light.place:
        replace_picked(session, light.model_copy(update={"position": triple(offset + light.place)}))
    else:
        way = camera.target - _marker(camera, light) - offset
        replace_picked(session, light.model_copy(update={"direction": transforms.direction(way)}))


def _marker(camera: Camera, light: Light) -> Array:
    """A sun's stands near the camera's target, on the side that its light comes from."""
    x, y, z, is_local = light.shading(np.zeros(3))["light_place"]
    place = np.array([x, y, z])
    return place if is_local else place * _SUN_DISTANCE * camera.distance + camera.target


def _in_view(camera: Camera, light: Light) -> Array:
    return np.array(transforms.apply(camera.view_from_world, [_marker(camera, light)])[0])
