"""From visibility to the picture: light and fog, or one of the debug views."""

from dataclasses import replace

from shadows.gpu.passes import Format, Pass, Target, reading, tile_count
from shadows.pipeline import glass
from shadows.pipeline.air import AIR, TINTED_AIR
from shadows.pipeline.cascades import CASCADE_LEVEL
from shadows.pipeline.gbuffer import GBUFFER_EMISSION, GBUFFER_MATERIAL
from shadows.pipeline.lighting import Lighting
from shadows.settings import EFFECTS, FLOOD_VIEWS, LAYER_VIEWS, Settings
from shadows.techniques.inputs import (
    ABSORBED,
    GBUFFER_ALBEDO,
    GBUFFER_DEPTH,
    GBUFFER_NORMAL,
    MAP_READS,
    MOTION,
    OCCLUDERS,
    RECEIVER_READS,
    VISIBILITY,
)
from shadows.techniques.layers import CUTS, LAYERS
from shadows.techniques.technique import Technique

PICTURE = Target("picture", Format.COLOR, smooth=True)

_LIT = Target("lit", Format.COLOR, smooth=True)
_ACCUMULATED = Target("accumulated", Format.HALFVECTOR4, smooth=True, history=True)
_NOISY = Target("noisy_soft_light", Format.HALFVECTOR4)
_SOFT = Target("soft_light", Format.HALFVECTOR4)
_TINTED_SHAFTS = Target("tinted_shafts", Format.HALFVECTOR4)
_OTHER_LIGHTS = Target("other_lights", Format.VECTOR4, history=True)  # their sum so far


def picture_passes(settings: Settings, technique: Technique, lighting: Lighting) -> list[Pass]:
    """The passes that make the picture of the chosen view."""
    image, surface = settings.image, reading(GBUFFER_ALBEDO, GBUFFER_NORMAL, GBUFFER_DEPTH)
    if image.view == "shaded":
        return _shaded(settings, lighting)
    if image.view in LAYER_VIEWS:
        layered = any(LAYERS in step.targets for step in technique.light_passes)
        defines = {"LAYER": LAYER_VIEWS.index(image.view), "LAYERED": layered}
        inputs = MAP_READS | reading(*[CUTS, LAYERS] * layered)
        return [Pass("view", image.size, (PICTURE,), "views/layers.glsl", {}, defines, inputs)]
    if image.view in FLOOD_VIEWS and technique.floods_screen:
        inputs = RECEIVER_READS | reading(flood=technique.flood_result, hard_shadows="hard_shadows")
        defines = {"SHOWN": FLOOD_VIEWS.index(image.view)}
        return [Pass("view", image.size, (PICTURE,), "views/eye_flood.glsl", {}, defines, inputs)]
    cascaded = lighting.views(settings) > 1
    reads = {
        "visibility": reading(VISIBILITY),
        "transmittance": reading(VISIBILITY, *[ABSORBED] * lighting.glass),
        "scored": RECEIVER_READS,
        "cascades": surface | reading(VISIBILITY, *[CASCADE_LEVEL] * cascaded),
        "light-depth": MAP_READS,
        "occluder": reading(OCCLUDERS),
        **dict.fromkeys(FLOOD_VIEWS, MAP_READS | reading(flood=technique.flood_result)),
    }[image.view]
    shader = f"views/{image.view.replace('-', '_')}.glsl"
    return [Pass("view", image.size, (PICTURE,), shader, reads=reads)]


def sum_passes(settings: Settings, lighting: Lighting) -> list[Pass]:
    """Adds a light and its shafts to the sum. That ping-pongs, as the console cannot blend."""
    shown = effects(settings, lighting) | {"AMBIENT_OCCLUSION": False}
    shafts, reads = _soft_light(settings, lighting, shown)
    size, reads = settings.surface_size, reads | reading(_OTHER_LIGHTS)
    add = Pass("add light", size, (_OTHER_LIGHTS,), "frame/add_light.glsl", {}, shown, reads)
    return [*(replace(step, name=f"{step.name} (other lights)") for step in shafts), add]


def effects(settings: Settings, lighting: Lighting) -> dict[str, bool]:
    shown = {name.upper(): settings.shows(name) for name in EFFECTS}
    return shown | {"BULBS": lighting.has_glow(settings), "EMISSION": lighting.emission}


def _soft_light(
    settings: Settings, lighting: Lighting, shown: dict[str, bool]
) -> tuple[list[Pass], dict[str, str]]:
    """The passes at half the resolution, and all that a pass that shades then reads."""
    half, inputs = tile_count(settings.surface_size, 2), RECEIVER_READS | MAP_READS
    reads = reading(GBUFFER_ALBEDO, GBUFFER_NORMAL, GBUFFER_DEPTH, VISIBILITY)
    reads |= reading(*[GBUFFER_MATERIAL] * (shown["SPECULAR"] or shown["AMBIENT_OCCLUSION"]))
    reads |= reading(*[GBUFFER_EMISSION] * shown["EMISSION"])
    inputs |= reading(*[AIR, *[TINTED_AIR] * lighting.glass] * shown["BULBS"])
    wanted = {_SOFT: shown}
    if lighting.glass:
        reads |= reading(ABSORBED, glass.FRONT, glass.STACK, glass.LIGHT)
        inputs |= reading(glass.FRONT, glass.STACK, *glass.PANES)
        wanted = {
            _SOFT: shown | {"LIGHT_SHAFTS": False},
            _TINTED_SHAFTS: shown | {"AMBIENT_OCCLUSION": False},
        }
    passes = []
    for target, own in wanted.items():
        if own["AMBIENT_OCCLUSION"] or own["LIGHT_SHAFTS"]:
            name, noisy = target.name.replace("_", " "), reading(_NOISY)
            passes += [
                Pass(name, half, (_NOISY,), "frame/soft_light.glsl", {}, own, inputs),
                Pass(f"{name} blur", half, (target,), "frame/soft_blur.glsl", reads=noisy),
            ]
            reads |= reading(target)
    return passes, reads


def _shaded(settings: Settings, lighting: Lighting) -> list[Pass]:
    shown = effects(settings, lighting)
    passes, reads = _soft_light(settings, lighting, shown)
    shade = Pass(
        "shade",
        settings.surface_size,
        (_LIT,),
        "frame/shade.glsl",
        defines={**shown, "BODIES": lighting.bodies},
        reads=reads | reading(*[_OTHER_LIGHTS] * lighting.several),
    )
    return [*passes, shade]


def antialias_pass(settings: Settings) -> Pass:
    """Makes the picture of a frame that is shown by itself."""
    image, shader = settings.image, "frame/antialias.glsl"
    defines = {"ANTIALIAS": image.antialias, "SUPERSAMPLE": image.supersample, "SQUARED": False}
    return Pass("antialias", image.size, (PICTURE,), shader, {}, defines, reading(_LIT))


def accumulating_passes(settings: Settings, with_motion: bool) -> list[Pass]:
    """Blend the frame with those before it, and make the picture of that."""
    size, reads = settings.surface_size, reading(_LIT, _ACCUMULATED, *[MOTION] * with_motion)
    show = antialias_pass(settings).also_defining(ANTIALIAS=False, SQUARED=True)
    return [
        Pass("accumulate", size, (_ACCUMULATED,), "history/picture.glsl", reads=reads),
        replace(show, name="show", reads=reading(lit=_ACCUMULATED.name)),
    ]
