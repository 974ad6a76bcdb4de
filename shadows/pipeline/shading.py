"""From visibility to the picture: light and fog, or one of the debug views."""

from collections.abc import Sequence
from dataclasses import replace

from shadows.gpu.passes import Format, Pass, Target, reading
from shadows.pipeline import glass
from shadows.pipeline.ambient import AMBIENT
from shadows.pipeline.bloom import RADIANCE, bloom_passes
from shadows.pipeline.cascades import CASCADE_LEVEL
from shadows.pipeline.gbuffer import GBUFFER_EMISSION, GBUFFER_MATERIAL
from shadows.pipeline.history import STEADIED
from shadows.pipeline.lighting import Lighting
from shadows.settings import EFFECTS, FLOOD_VIEWS, LAYER_VIEWS, LIT_VIEWS, Settings
from shadows.techniques.inputs import (
    ABSORBED,
    GBUFFER_ALBEDO,
    GBUFFER_DEPTH,
    GBUFFER_GEOMETRIC_NORMAL,
    GBUFFER_NORMAL,
    INDIRECT,
    MAP_READS,
    MOTION,
    OCCLUDERS,
    RECEIVER_READS,
    VISIBILITY,
)
from shadows.techniques.layers import CUTS, LAYERS
from shadows.techniques.technique import Technique

PICTURE = Target("picture", Format.COLOR, smooth=True)
OTHER_LIGHTS = Target("other_lights", Format.VECTOR4, history=True)  # their sum so far

_LIT = Target("lit", Format.COLOR, smooth=True)
_ACCUMULATED = Target("accumulated", Format.HALFVECTOR4, smooth=True, history=True)
_SURFACE = reading(GBUFFER_ALBEDO, GBUFFER_NORMAL, GBUFFER_DEPTH)


def effects(settings: Settings, lighting: Lighting) -> dict[str, bool]:
    shown = {name.upper(): settings.shows(name) for name in EFFECTS}
    return shown | {"EMISSION": lighting.emission, "SKY_IMAGE": lighting.sky_image}


def shading_passes(
    settings: Settings,
    technique: Technique,
    lighting: Lighting,
    has_history: bool,
    in_fog: Sequence[Pass],
    is_last: bool,
) -> list[Pass]:
    """Add a light to the sum; or for the last one, make the lit picture or a debug view."""
    seen = reading(visibility=(STEADIED if has_history else VISIBILITY).name)
    if settings.image.view not in LIT_VIEWS or technique.indirect_passes:
        return [_view_pass(settings, technique, lighting, seen)]
    shown = effects(settings, lighting)
    shown["AMBIENT_OCCLUSION"] &= is_last
    reads = _SURFACE | seen | reading(*(blur.targets[0] for blur in in_fog[1::2]))
    blends = not (is_last or settings.xbox.enabled)  # the console cannot, so it ping-pongs
    for is_read, targets in (
        (shown["SPECULAR"] or shown["AMBIENT_OCCLUSION"], [GBUFFER_MATERIAL]),
        (shown["EMISSION"], [GBUFFER_EMISSION]),
        (shown["BOUNCE"] and is_last, [AMBIENT, GBUFFER_GEOMETRIC_NORMAL]),
        (lighting.glass, [ABSORBED, glass.FRONT, glass.STACK, glass.LIGHT]),
        (lighting.several and not blends, [OTHER_LIGHTS]),
    ):
        reads |= reading(*targets) if is_read else {}

    def lit(name: str, target: Target, shader: str, **defines: int) -> Pass:
        size = settings.surface_size
        return Pass(name, size, (target,), shader, defines={**shown, **defines}, reads=reads)

    if not is_last:
        return [replace(lit("add light", OTHER_LIGHTS, "frame/add_light.glsl"), additive=blends)]
    if settings.image.view == "indirect":
        view = _view_pass(settings, technique, lighting, seen)
        return [lit("indirect", INDIRECT, "bounce/indirect.glsl"), view]
    shade = lit(
        "shade", RADIANCE if shown["BLOOM"] else _LIT, "frame/shade.glsl", BODIES=lighting.bodies
    )
    return [shade, *(bloom_passes(settings, _LIT) if shown["BLOOM"] else [])]


def _view_pass(
    settings: Settings, technique: Technique, lighting: Lighting, seen: dict[str, str]
) -> Pass:
    view, defines = settings.image.view, {}
    shader, flood = view.replace("-", "_"), reading(flood=technique.flood_result)
    if view in LAYER_VIEWS:
        layered = any(LAYERS in step.targets for step in technique.light_passes)
        shader, defines = "layers", {"LAYER": LAYER_VIEWS.index(view), "LAYERED": layered}
        reads = MAP_READS | (reading(CUTS, LAYERS) if layered else {})
    elif view in FLOOD_VIEWS and technique.floods_screen:
        shader, defines = "eye_flood", {"SHOWN": FLOOD_VIEWS.index(view)}
        reads = RECEIVER_READS | flood | reading(hard_shadows="hard_shadows")
    else:
        reads = {
            "visibility": seen,
            "transmittance": seen | (reading(ABSORBED) if lighting.glass else {}),
            "indirect": reading(INDIRECT),
            "scored": RECEIVER_READS,
            "cascades": _SURFACE
            | seen
            | (reading(CASCADE_LEVEL) if lighting.views(settings) > 1 else {}),
            "light-depth": MAP_READS,
            "occluder": reading(OCCLUDERS),
            **dict.fromkeys(FLOOD_VIEWS, MAP_READS | flood),
        }[view]
    return Pass(
        "view",
        settings.image.size,
        (PICTURE,),
        f"views/{shader}.glsl",
        defines=defines,
        reads=reads,
    )


def antialias_pass(settings: Settings) -> Pass:
    """Makes the picture of a frame that is shown by itself."""
    image, shader = settings.image, "frame/antialias.glsl"
    defines = {"ANTIALIAS": image.antialias, "SUPERSAMPLE": image.supersample, "SQUARED": False}
    return Pass("antialias", image.size, (PICTURE,), shader, defines=defines, reads=reading(_LIT))


def accumulating_passes(settings: Settings, with_motion: bool) -> list[Pass]:
    """Blend the frame with those before it (TAA), and make the picture of that."""
    size = settings.surface_size
    reads = reading(_LIT, _ACCUMULATED, *[MOTION, GBUFFER_DEPTH] * with_motion)
    show = antialias_pass(settings).also_defining(ANTIALIAS=False, SQUARED=True)
    return [
        Pass("accumulate", size, (_ACCUMULATED,), "history/picture.glsl", reads=reads),
        replace(show, name="show", reads=reading(lit=_ACCUMULATED.name)),
    ]
