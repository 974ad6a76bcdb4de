"""From visibility to the picture: light and fog, or one of the debug views."""

import math
import struct
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from shadows.gpu.passes import Format, Pass, Target, blocks, reading
from shadows.render.cascades import CASCADE_LEVEL
from shadows.render.gbuffer import GBUFFER_FINISH
from shadows.render.lighting import Lighting
from shadows.scene.light import Light
from shadows.scene.model import linear
from shadows.scene.scene import Shot
from shadows.scene.transforms import Array, triple
from shadows.settings import EFFECTS, FLOOD_VIEWS, Settings
from shadows.techniques.inputs import (
    GBUFFER_ALBEDO,
    GBUFFER_DEPTH,
    GBUFFER_NORMAL,
    OCCLUDERS,
    RECEIVER_READS,
    VISIBILITY,
    map_reads,
    wide_format,
)

PICTURE = Target("picture", Format.COLOR, smooth=True)

_LIT = Target("lit", Format.COLOR, smooth=True)
_NOISY, _SOFT = Target("noisy_soft_light", Format.VECTOR4), Target("soft_light", Format.VECTOR4)
_BODY_RADIANCE = 6.0  # at most: a light that is seen directly should keep a trace of its colour
_CORNFLOWER_BLUE = (100 / 255, 149 / 255, 237 / 255)


def picture_passes(
    settings: Settings, flood: str, cascaded: bool, lighting: Lighting
) -> list[Pass]:
    """The passes that make the picture of the chosen view. `flood` is the flood's last target."""
    image, surface = settings.image, reading(GBUFFER_ALBEDO, GBUFFER_NORMAL, GBUFFER_DEPTH)
    if image.view == "shaded":
        return _shaded(settings, lighting)
    heights = map_reads(settings)
    reads = {
        "visibility": reading(VISIBILITY),
        "scored": RECEIVER_READS,
        "cascades": surface | reading(VISIBILITY, *[CASCADE_LEVEL] * cascaded),
        "light-depth": heights,
        "occluder": reading(occluders=OCCLUDERS),
        **dict.fromkeys(FLOOD_VIEWS, heights | reading(flood=flood)),
    }[image.view]
    shader = f"views/{image.view.replace('-', '_')}.glsl"
    return [Pass("view", image.size, (PICTURE,), shader, reads=reads)]


def other_light_passes(settings: Settings) -> list[Pass]:
    """What a light other than the last adds: its shafts, then either of two passes that sum.

    Those take turns, as the console cannot blend floats.
    """
    effects = _effects(settings) | {"AMBIENT_OCCLUSION": False}
    shafts, reads = _soft_light(settings, effects)
    sums = [
        Pass(
            f"add light ({name})",
            settings.surface_size,
            (Target(f"lights_{name}", wide_format(settings)),),
            "frame/add_light.glsl",
            defines=effects,
            reads=reads | {"other_lights": ""},
        )
        for name in ("even", "odd")
    ]
    return [*(replace(step, name=f"{step.name} (other lights)") for step in shafts), *sums]


def _effects(settings: Settings) -> dict[str, bool]:
    return {name.upper(): settings.shows(name) for name in EFFECTS}


def _soft_light(settings: Settings, effects: dict[str, bool]) -> tuple[list[Pass], dict[str, str]]:
    """The passes at half the resolution, and all that a pass that shades then reads."""
    reads = reading(GBUFFER_ALBEDO, GBUFFER_NORMAL, GBUFFER_DEPTH, VISIBILITY)
    if effects["EMISSION"] or effects["SPECULAR"]:
        reads |= reading(GBUFFER_FINISH)
    if not (effects["AMBIENT_OCCLUSION"] or effects["LIGHT_SHAFTS"]):
        return [], reads
    half, inputs = blocks(settings.surface_size, 2), RECEIVER_READS | map_reads(settings)
    passes = [
        Pass("soft light", half, (_NOISY,), "frame/soft_light.glsl", {}, effects, inputs),
        Pass("soft blur", half, (_SOFT,), "frame/soft_blur.glsl", reads=reading(_NOISY)),
    ]
    return passes, reads | reading(_SOFT)


def _shaded(settings: Settings, lighting: Lighting) -> list[Pass]:
    image, effects = settings.image, _effects(settings)
    passes, reads = _soft_light(settings, effects)
    shade = Pass(
        "shade",
        settings.surface_size,
        (_LIT,),
        "frame/shade.glsl",
        defines={**effects, "BODIES": lighting.bodies},
        reads=reads | {"other_lights": ""},  # the frame says which sum that is
    )
    defines = {"ANTIALIAS": image.antialias, "SUPERSAMPLE": image.supersample}
    shader = "frame/antialias.glsl"
    return [
        *passes,
        shade,
        Pass("antialias", image.size, (PICTURE,), shader, {}, defines, reading(_LIT)),
    ]


def look_uniforms(settings: Settings, shot: Shot) -> dict[str, Any]:
    """The uniforms of the sky, the fog, the effects and the tone curve."""
    fog, look, sky = settings.fog, settings.look, shot.scene.file.sky
    centre, radius = shot.scene.sphere
    far_side = math.dist(shot.camera.position, centre) + radius
    return {
        "ambient_tint": _linear(look.ambient_color, look.ambient_level),
        "occlusion_radius": look.occlusion_radius,
        "air_bounds": (shot.scene.levels[1] - shot.camera.position[1], far_side),
        "fog_color": _linear(fog.color),
        "fog_density": fog.density,
        "has_sky": sky is not None,
        "zenith_color": _linear(sky.color if sky else fog.color),
        "cloud_cover": sky.clouds if sky else 0.0,
        "backdrop": (*_CORNFLOWER_BLUE, float(settings.xbox.enabled and not sky)),
        "exposure": settings.image.exposure,
        "tone_map": settings.image.tone_map,
    }


def light_uniforms(light: Light, eye: Array) -> dict[str, Any]:
    """The uniforms of frame/light.glsl."""
    return light.shading(eye) | {"light_color": _linear(light.color, light.intensity)}


def sky_uniforms(lights: Sequence[Light]) -> dict[str, Any]:
    """The sky glows toward the first sun. The ground throws back that light, or else the first."""
    suns = [light for light in lights if light.place is None]
    key = (suns or lights)[0]
    color, origin = _linear(key.color, key.intensity), np.zeros(3)
    return {
        "sun_color": color if suns else (0.0, 0.0, 0.0),
        "sun_forward": key.shading(origin)["light_forward"],
        # A bulb's intensity says nothing of the ground, which may be at any distance.
        "bounce_color": color if key.faces == 1 else (0.0, 0.0, 0.0),
    }


def body_uniform(lights: Sequence[Light], eye: Array) -> bytes:
    """The uniform of frame/bodies.glsl."""
    values: list[float] = []
    for light in lights:
        if body := light.body(eye):
            values += [*body, *_linear(light.color, min(4 * light.intensity, _BODY_RADIANCE)), 0]
    return struct.pack(f"{len(values)}f", *values)


@lru_cache(64)
def _linear(srgb: tuple[float, float, float], scale: float = 1.0) -> tuple[float, float, float]:
    return triple(linear(srgb) * scale)
