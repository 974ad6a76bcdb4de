"""What some views draw of a scene at one moment."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.gpu.blocks import Blocks
from shadows.gpu.passes import Blend, Draw, Pass, Size, Tile
from shadows.gpu.scene import GpuScene, Origin
from shadows.scene.culling import cropped
from shadows.scene.instances import WIND_PERIOD
from shadows.scene.transforms import Array

_ONE, _ADD = moderngl.ONE, moderngl.FUNC_ADD
BLENDS: dict[Blend, dict[str, Any]] = {
    Blend.SUM: {"blend_equation": _ADD, "blend_func": (_ONE, _ONE)},
    Blend.LEAST: {"blend_equation": moderngl.MIN, "blend_func": (_ONE, _ONE)},
}
_PATCH_MARGIN = 2  # texels, as a draw may read its inputs a little to the side
_LARGEST_PATCH = 0.6  # of a view; past that, drawing it whole with the others is cheaper


@dataclass(frozen=True, eq=False)
class DrawList:
    """One draw call serves all the views that see a batch."""

    scene: GpuScene
    viewer: Hashable  # keeps its buffers for as long as it sees the same
    matrices: Array  # each view's clip_from_world
    visible: NDArray[np.bool_]  # views × the scene's pieces
    block: Blocks
    own_blocks: Sequence[Blocks]  # each view's part of that
    time: float
    origin: Origin
    last_time: float | None = None  # a draw with motion vectors also poses it at this time

    def selected(self, view: int) -> object:
        """Two lists that agree in this and in their `moment` draw the same triangles."""
        return self.scene, self.origin, self.own_blocks[view], self.visible[view].tobytes()

    def moment(self, view: int) -> object:
        return self.scene.culler.any_moves(self.visible[view]) and (self.time, self.last_time)

    def patch(self, view: int, size: Size) -> Tile | None:
        """The texels that whatever moves can cover, unless that is most of them.

        What is not in this list counts too, as the draw may read a target that it is in.
        """
        corners = self.scene.culler.moving_corners(self.matrices[view])
        left, bottom = (
            np.maximum(np.floor(corners[0] * size) - _PATCH_MARGIN, 0).astype(int).tolist()
        )
        right, top = (
            np.minimum(np.ceil(corners[1] * size) + _PATCH_MARGIN, size).astype(int).tolist()
        )
        patch = left, bottom, right - left, top - bottom
        return patch if math.prod(patch[2:]) < _LARGEST_PATCH * math.prod(size) else None

    def draw(
        self,
        step: Pass,
        how: Draw,
        views: range,
        patch: Tile | None,
        uniforms: dict[str, Any],
        blocks: Blocks,
    ) -> None:
        views = views if step.is_of_one_view else range(1)  # the camera's
        scene, visible = self.scene, self.visible[views.start : views.stop]
        if patch:
            low, high = np.reshape(patch, (2, 2)).cumsum(axis=0) / step.size
            visible = visible & scene.culler.visible(
                [cropped(self.matrices[views.start], low, high)]
            )
        scene.pose(self.time, self.origin, self.last_time)
        gpu, blocks, bound, culling = scene.gpu, blocks | self.block, None, None
        uniforms |= {
            "time": self.time % WIND_PERIOD,
            "last_time": (self.last_time or 0) % WIND_PERIOD,
        }
        flags, blending = (moderngl.BLEND, BLENDS[how.blend]) if how.blend else (0, {})
        gpu.state.enable(flags, front_face="ccw", **blending)
        for drawable, selection in scene.select(visible, (self.viewer, views, bool(patch))):
            if how.cull_back_faces and drawable.culling != culling:
                culling = drawable.culling
                gpu.state.enable(flags | culling[0], front_face=culling[1])
            program, array = drawable.connect(step, selection)
            if program.blocks != bound:
                gpu.uniforms.bind(blocks, bound := program.blocks)
            program.bind(uniforms | drawable.uniforms)
            gpu.driver.submit(array.render, moderngl.TRIANGLES, *selection.call)
