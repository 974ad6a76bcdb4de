"""A bulb's shadows in the fog. Its own maps hold only what shades the receivers, so the air round
it gets six small ones, which are unfolded into one octahedron of distances.
"""

from collections.abc import Sequence

from shadows.gpu.passes import Draw, Format, Pass, Target, reading
from shadows.render.shadow_views import Face, ShadowView
from shadows.scene.light_space import Window

AIR = Target("air", Format.SINGLE)

_DEPTH = Target("air_depth", Format.DEPTH)
_SIZE = 256


def air_passes() -> list[Pass]:
    draw = Pass("air maps", (_SIZE, _SIZE), (_DEPTH,), "scene/depth.frag", draw=Draw(), kept=True)
    size, shader = (2 * _SIZE, 2 * _SIZE), "frame/air.glsl"
    return [draw, Pass("air", size, (AIR,), shader, reads=reading(_DEPTH), fill=0.0, additive=True)]


def air_views(faces: Sequence[Face]) -> list[ShadowView]:
    """Each shows its face of the cube exactly."""
    window = Window(0.0, 0.0, 2 / _SIZE)
    return [
        ShadowView(number, face, window, face.projection.space(window, _SIZE))
        for number, face in enumerate(faces)
    ]
