"""From visibility to the picture: light and fog, or one of the debug views."""

import math
from functools import lru_cache
from typing import Any

from shadows.gpu.passes import Format, Pass, Target, blocks, reading
from shadows.render.cascades import CASCADE_LEVEL
from shadows.render.gbuffer import GBUFFER_FINISH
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
)

PICTURE = Target("picture", Format.COLOR, smooth=True)

_LIT = Target("lit", Format.COLOR, smooth=True)
_NOISY, _SOFT = Target("noisy_soft_light", Format.VECTOR4), Target("soft_light", Format.VECTOR4)
_CORNFLOWER_BLUE = (100 / 255, 149 / 255, 237 / 255)


def picture_passes(settings: Settings, flood: str, cascaded: bool) -> list[Pass]:
    """The passes that make the picture of the chosen view. `flood` is the flood's last target."""
    image, surface = settings.image, reading(GBUFFER_ALBEDO, GBUFFER_NORMAL, GBUFFER_DEPTH)
    if image.view == "shaded":
        return _shaded(settings)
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


def _shaded(settings: Settings) -> list[Pass]:
    image, size, passes = settings.image, settings.surface_size, []
    effects = {name.upper(): settings.shows(name) for name in EFFECTS}
    reads = reading(GBUFFER_ALBEDO, GBUFFER_NORMAL, GBUFFER_DEPTH, VISIBILITY)
    if effects["EMISSION"] or effects["SPECULAR"]:
        reads |= reading(GBUFFER_FINISH)
    if effects["AMBIENT_OCCLUSION"] or effects["LIGHT_SHAFTS"]:
        half, inputs = blocks(size, 2), RECEIVER_READS | map_reads(settings)
        passes = [
            Pass("soft light", half, (_NOISY,), "frame/soft_light.glsl", {}, effects, inputs),
            Pass("soft blur", half, (_SOFT,), "frame/soft_blur.glsl", reads=reading(_NOISY)),
        ]
        reads |= reading(_SOFT)
    defines = {"ANTIALIAS": image.antialias, "SUPERSAMPLE": image.supersample}
    shader = "frame/antialias.glsl"
    return [
        *passes,
        Pass("shade", size, (_LIT,), "frame/shade.glsl", {}, effects, reads),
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


@lru_cache(64)
def _linear(srgb: tuple[float, float, float], scale: float = 1.0) -> tuple[float, float, float]:
    return triple(linear(srgb) * scale)
