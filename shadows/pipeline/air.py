"""A bulb's shadows in the fog. Its own maps hold only what shades the receivers, so the air round
it gets six small ones, which are unfolded into one octahedron of distances.
"""

from collections.abc import Sequence
from dataclasses import replace

from shadows.gpu.passes import Draw, Format, Pass, Target, reading
from shadows.pipeline.glass import FILTERING
from shadows.pipeline.shadow_views import Face, ShadowView
from shadows.scene.light_space import Window

AIR = Target("air", Format.SINGLE)

TINTED_AIR = Target("tinted_air", Format.VECTOR4)
_DEPTH, _PANES = Target("air_depth", Format.DEPTH), Target("air_panes", Format.VECTOR4)
_SIZE = 256


def air_passes(with_glass: bool) -> list[Pass]:
    def unfolded(draw: Pass, target: Target) -> list[Pass]:
        size, reads = (2 * _SIZE, 2 * _SIZE), reading(air_depth=draw.targets[0].name)
        defines = {"TINTED": target is TINTED_AIR}
        unfold = Pass(target.name, size, (target,), "frame/air.glsl", {}, defines, reads)
        return [replace(draw, kept=True), replace(unfold, fill=0.0, additive=True)]

    size = _SIZE, _SIZE
    casters = Pass("air maps", size, (_DEPTH,), "scene/depth.frag", draw=Draw())
    panes = Pass("air glass", size, (_PANES,), "glass/pane.frag", {}, {"LAYER": -1}, draw=FILTERING)
    return unfolded(casters, AIR) + unfolded(panes, TINTED_AIR) * with_glass


def air_views(faces: Sequence[Face]) -> list[ShadowView]:
    """Each shows its face of the cube exactly."""
    window = Window(0.0, 0.0, 2 / _SIZE)
    return [
        ShadowView(number, face, window, face.projection.space(window, _SIZE))
        for number, face in enumerate(faces)
    ]
