"""One projection from one light: a cascade, a spot's frustum or a cube's face."""

from typing import Any

import numpy as np

from shadows.gpu.shaders import matrix_bytes
from shadows.scene.light_space import LightSpace
from shadows.scene.transforms import Array


class ShadowView:
    """A map's matrices and constants, and what its targets hold.

    The pipeline keeps a copy of each of the light's targets in the view's `slot`.
    """

    space: LightSpace
    uniforms: dict[str, Any]

    def __init__(self, slot: int) -> None:
        self.slot = slot
        self.index = 0  # among the views of its light
        self.contents: object = None  # all that the drawn map depends on

    def place(
        self,
        space: LightSpace,
        world_from_offset: Array,
        levels: tuple[float, float],
        scene_texel: float,
    ) -> None:
        """Takes a new matrix.

        `levels` are the scene's floor and ceiling above the eye, and `scene_texel` is the width of
        a texel in the single map of `fit = "scene"`.
        """
        map_from_offset = space.map_from_world @ world_from_offset
        offset_from_map = np.linalg.inv(map_from_offset)
        _, ups, _, ws = offset_from_map.tolist()
        self.space = space
        self.uniforms = {
            "map_from_offset": matrix_bytes(map_from_offset),
            "offset_from_map": matrix_bytes(offset_from_map),
            "map_size": float(space.size),
            "map_texel": 1 / space.size,
            "penumbra_scale": space.penumbra_scale,
            "texel_width": space.texel_width,
            "texel_heights": space.texel_height,
            "scene_texel": scene_texel / space.texel_width,
            "far_over_near": space.far_over_near,
            "fade_distance": min(space.fade_distance, 1e30),
            "outline_axes": space.outline.axes,
            "outline_is_square": space.outline.is_square,
            "sphere_tangents": (*space.corner, space.texel_width)
            if space.outline.is_sphere
            else (0, 0, 0),
            "scene_floor": _level_in_map(ups, ws, levels[0], unbounded=0.0),
            "scene_ceiling": _level_in_map(ups, ws, levels[1], unbounded=1.0),
        }


def _level_in_map(
    ups: list[float], ws: list[float], y: float, unbounded: float
) -> tuple[float, float, float]:
    """The level plane at `y` as height = a × texel x + b × texel y + c, under a light above it.

    `ups` and `ws` are the rows of offset_from_map that give y and w.
    """
    a, b, rise, c = [up - y * w for up, w in zip(ups, ws, strict=True)]
    if rise <= 1e-3 * abs(c):
        return 0.0, 0.0, unbounded
    return -a / rise, -b / rise, -c / rise
