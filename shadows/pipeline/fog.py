"""Light in the fog, and ambient occlusion (SSAO). Both vary slowly, so half the pixels will do.

A bulb's own maps hold only what shades the receivers, so its glow gets six small ones.
"""

from collections.abc import Sequence

from shadows.gpu.passes import Draw, Format, Pass, Target, reading, tile_count
from shadows.pipeline import glass
from shadows.pipeline.lighting import Lighting
from shadows.pipeline.shading import effects
from shadows.pipeline.shadow_views import Face, ShadowView
from shadows.scene.light_space import Window
from shadows.settings import Settings
from shadows.techniques.inputs import CASTERS, LIGHT_DEPTH, RECEIVER_READS

_NOISY = Target("noisy_soft_light", Format.HALFVECTOR4)
_SOFT = Target("soft_light", Format.HALFVECTOR4)
_TINTED_SHAFTS = Target("tinted_shafts", Format.HALFVECTOR4)
_SIZE, _PREFIX = 256, "fog_"


def fog_views(faces: Sequence[Face]) -> list[ShadowView]:
    """Each shows its face of the cube, and half a texel more."""
    window = Window(0.0, 0.0, 2 / (_SIZE - 1))
    return [
        ShadowView(number, face, window, face.projection.space(window, _SIZE))
        for number, face in enumerate(faces)
    ]


def map_passes(with_glass: bool) -> list[Pass]:
    size, depth = (_SIZE, _SIZE), Target(_PREFIX + LIGHT_DEPTH.name, Format.DEPTH)
    casters = Pass(
        "fog maps",
        size,
        (depth,),
        "scene/depth.frag",
        draw=Draw(subject=CASTERS),
        per_view=True,
        kept=True,
    )
    return [casters, *(glass.pane_passes(size, _PREFIX) if with_glass else [])]


def soft_light_passes(
    settings: Settings, lighting: Lighting, glows: bool, is_last: bool
) -> list[Pass]:
    """Only the last light takes the occlusion. Tinted shafts get a target of their own."""
    shown = effects(settings, lighting)
    shown["AMBIENT_OCCLUSION"] &= is_last
    maps = [LIGHT_DEPTH, *(glass.PANES if lighting.glass else [])]
    reads = RECEIVER_READS | {each.name: (_PREFIX if glows else "") + each.name for each in maps}
    wanted = {_SOFT: shown}
    if lighting.glass:
        reads |= reading(glass.FRONT, glass.STACK)
        wanted = {
            _SOFT: shown | {"LIGHT_SHAFTS": False},
            _TINTED_SHAFTS: shown | {"AMBIENT_OCCLUSION": False},
        }
    half, passes = tile_count(settings.surface_size, 2), []
    shader, faces = ("frame/glow.glsl", lighting.faces) if glows else ("frame/shafts.glsl", 0)
    whose = ("" if is_last else " (other lights)") + (" (bulb)" if glows else "")
    for target, own in wanted.items():
        if own["AMBIENT_OCCLUSION"] or own["LIGHT_SHAFTS"]:
            name, defines = target.name.replace("_", " "), {**own, "FACES": faces}
            passes += [
                Pass(name + whose, half, (_NOISY,), shader, defines=defines, reads=reads),
                Pass(
                    f"{name} blur{whose}",
                    half,
                    (target,),
                    "frame/soft_blur.glsl",
                    reads=reading(_NOISY),
                ),
            ]
    return passes
