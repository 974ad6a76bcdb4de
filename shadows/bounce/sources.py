"""All that the light in the shade depends on, beside the scene."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from shadows.bounce.light import Daylight, Rgb
from shadows.scene.light import Light
from shadows.scene.model import linear_triple
from shadows.scene.scene import Shot
from shadows.scene.transforms import triple
from shadows.settings import Settings


class Sources(NamedTuple):
    """Where the light comes from, and what it passes."""

    lights: tuple[Light, ...]
    daylight: Daylight
    glows: bool  # emissive surfaces give light
    leaf_threshold: float

    @classmethod
    def of(cls, shot: Shot, settings: Settings) -> "Sources":
        lights, look = tuple(shot.lights_now), settings.look
        return cls(lights, daylight_of(shot, settings), look.emission, settings.leaves.threshold)


def key_light(shot: Shot) -> Light:
    """The first sun that shines, or else the first light."""
    return shot.lights_now[next(iter(shot.sunshine), 0)]


def fog_shares(shot: Shot, number: int) -> tuple[float, float]:
    """How much of the fog's plain light, and of its glow, this light's shadow takes away."""
    if number not in (suns := shot.sunshine):
        return 0.0, 0.0
    return suns[number] / sum(suns.values()), float(number == min(suns))


def daylight_of(shot: Shot, settings: Settings) -> Daylight:
    """A painted sky gives half the light that it shows, so that shadows stand out under it.

    Below the horizon it stands for open ground, which throws back a little of the key light.
    """
    sky, look, key = shot.scene.file.sky, settings.look, key_light(shot)
    fog = linear_triple(settings.fog.color)
    zenith = linear_triple(sky.color) if sky else fog
    # A bulb's intensity says nothing of the ground, which may be at any distance.
    thrown = linear_triple(key.color, key.intensity * (key.faces == 1))
    return _daylight(zenith, fog, thrown, linear_triple(look.ambient_color, look.ambient_level))


@lru_cache(16)
def _daylight(zenith: Rgb, fog: Rgb, thrown: Rgb, tint: Rgb) -> Daylight:
    above = np.dot((0.225, 0.275), (zenith, fog))
    below = np.multiply(0.12, fog) + np.multiply((0.045, 0.045, 0.025), thrown)
    return Daylight(triple(above), triple(below), tint)
