"""From visibility to the picture: light and fog, or one of the debug views."""

from functools import lru_cache
from typing import Any

from shadows.gpu.passes import Format, Pass, Target, reading
from shadows.render.cascades import CASCADE_LEVEL
from shadows.scene.description import Sky
from shadows.scene.light import Light
from shadows.scene.model import linear
from shadows.scene.transforms import Array, triple
from shadows.settings import FLOOD_VIEWS, Settings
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
_CORNFLOWER_BLUE = (100 / 255, 149 / 255, 237 / 255)


def picture_passes(settings: Settings, flood: str, cascaded: bool) -> list[Pass]:
    """The passes that make the picture of the chosen view. `flood` is the flood's last target."""
    image, surface = settings.image, reading(GBUFFER_ALBEDO, GBUFFER_NORMAL, GBUFFER_DEPTH)
    if image.view == "shaded":
        reads = surface | reading(VISIBILITY)
        shade = Pass("shade", settings.surface_size, (_LIT,), "frame/shade.glsl", reads=reads)
        options, defines = {"antialias": image.antialias}, {"SUPERSAMPLE": image.supersample}
        shader = "frame/antialias.glsl"
        smooth = Pass("antialias", image.size, (PICTURE,), shader, options, defines, reading(_LIT))
        return [shade, smooth]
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


def look_uniforms(settings: Settings, sky: Sky | None) -> dict[str, Any]:
    """The uniforms of the sky, the fog and the tone curve."""
    fog = settings.fog
    return {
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
