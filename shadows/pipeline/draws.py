"""The frame's draw lists. A pass's `Draw.subject` picks one."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shadows.gpu.blocks import PerView
from shadows.gpu.draw_list import DrawList
from shadows.gpu.passes import Draw, Pass
from shadows.gpu.scene import GpuScene
from shadows.pipeline import uniforms
from shadows.pipeline.shadow_views import ShadowView
from shadows.scene.light_space import DRAWN_FROM_CLIP
from shadows.scene.scene import Shot
from shadows.scene.transforms import Array
from shadows.settings import Settings
from shadows.techniques.inputs import CASTERS, GLASS, WIDE_PENUMBRAE, WIDE_TEXELS


class Frusta(NamedTuple):
    """Of the views that one call draws."""

    matrices: Array  # each view's clip_from_world
    blocks: PerView
    pieces: NDArray[np.bool_]  # views × the scene's pieces: those that may lie inside


@dataclass
class Draws:
    """Culls the scene for the camera and for some shadow views, each when it is first asked for."""

    scene: GpuScene
    shot: Shot
    settings: Settings
    camera: Array  # its clip_from_world
    reprojection: Array
    last_time: float | None
    viewer: Hashable = None  # whose the views are
    views: Sequence[ShadowView] = ()
    _lists: dict[Hashable, DrawList] = field(default_factory=dict, init=False)
    _frusta: dict[Hashable, Frusta] = field(default_factory=dict, init=False)

    def of(self, step: Pass) -> DrawList:
        """A pass in which each view has texels of its own looks from the light, and any other from
        the camera.
        """
        assert step.draw
        key = step.draw.subject, step.is_of_one_view
        if key not in self._lists:
            self._lists[key] = self._list(*key)
        return self._lists[key]

    def _list(self, subject: str, from_light: bool) -> DrawList:
        shot, scene = self.shot, self.scene
        if (key := (from_light, subject == Draw().subject)) not in self._frusta:
            self._frusta[key] = self._culled(*key)
        matrices, blocks, pieces = self._frusta[key]
        is_glass = None if self.settings.xbox.enabled else subject == GLASS  # the console clips it
        merges = subject in (CASTERS, WIDE_PENUMBRAE)
        ground = shot.scene.ground if subject == WIDE_PENUMBRAE else None
        left_out = ground.batch if ground and ground.is_under(shot.eye) else None
        visible = pieces & scene.pieces_of(is_glass, from_light, merges, left_out)
        if subject == WIDE_PENUMBRAE:
            visible[[view.widest_texels < WIDE_TEXELS for view in self.views]] = False
        name, last_time = (self.viewer, subject, from_light), None if from_light else self.last_time
        return DrawList(scene, name, matrices, visible, *blocks, shot.time, shot.origin, last_time)

    def _culled(self, from_light: bool, is_plain: bool) -> Frusta:
        if from_light:
            matrices = np.array([view.space.clip_from_world for view in self.views])
            # A plug-in's own draw keeps the usual depth, 1 - height.
            drawn = matrices if is_plain else DRAWN_FROM_CLIP @ matrices
            blocks = uniforms.draw_block(drawn, self.shot, self.settings)
        else:
            matrices = np.array([self.camera])
            blocks = uniforms.draw_block(matrices, self.shot, self.settings, self.reprojection)
        return Frusta(matrices, blocks, self.scene.culler.visible(matrices))
