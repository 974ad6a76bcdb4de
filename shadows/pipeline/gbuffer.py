"""The camera's pass. It comes first, and knows no light."""

from shadows.gpu.passes import Draw, Format, Pass, Target
from shadows.settings import Settings
from shadows.techniques.inputs import (
    GBUFFER_ALBEDO,
    GBUFFER_DEPTH,
    GBUFFER_GEOMETRIC_NORMAL,
    GBUFFER_NORMAL,
)

GBUFFER_MATERIAL = Target("gbuffer_material", Format.COLOR)
GBUFFER_EMISSION = Target("gbuffer_emission", Format.COLOR)
GBUFFER_MOTION = Target("gbuffer_motion", Format.HALFVECTOR4)


def gbuffer_pass(settings: Settings, with_motion: bool, with_emission: bool) -> Pass:
    colors = [GBUFFER_ALBEDO, GBUFFER_NORMAL, GBUFFER_GEOMETRIC_NORMAL, GBUFFER_DEPTH]
    colors += [GBUFFER_MOTION] * with_motion
    if with_emission or settings.shows("specular") or settings.shows("ambient_occlusion"):
        colors += [GBUFFER_MATERIAL, *[GBUFFER_EMISSION] * with_emission]
    return Pass(
        "surfaces",
        settings.surface_size,
        (*colors, Target("camera_depth", Format.DEPTH)),
        "scene/gbuffer.frag",
        defines={"NORMAL_MAPS": settings.shows("normal_maps"), "MOTION": with_motion},
        draw=Draw(clear=(0, 0, 0, 0), cull_back_faces=True),
        kept=True,
    )
