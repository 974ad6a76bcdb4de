"""The frame's draw lists. A pass's `Draw.subject` picks one."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache

import numpy as np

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


class Draws:
    """Culls the scene for the camera and for shadow views, each when it is first asked for."""

    def __init__(
        self,
        gpu_scene: GpuScene,
        shot: Shot,
        settings: Settings,
        camera: Array,
        reprojection: Array,
        last_time: float | None,
    ) -> None:
        self._gpu_scene, self._shot, self._settings = gpu_scene, shot, settings
        self._camera, self._reprojection, self._last_time = camera, reprojection, last_time

    def of_views(self, viewer: Hashable, views: Sequence[ShadowView]) -> Callable[[Pass], DrawList]:
        """A pass that each view has texels of its own in looks from the light, and any other from
        the camera: once, or once for each view.
        """
        shot, settings, scene = self._shot, self._settings, self._gpu_scene

        @cache
        def listed(subject: str, from_light: bool, count: int) -> DrawList:
            if from_light:
                matrices, last_time = np.array([v.space.clip_from_world for v in views]), None
                # A plug-in's own draw keeps the usual depth, 1 - height.
                drawn = matrices if subject == Draw().subject else DRAWN_FROM_CLIP @ matrices
                blocks = uniforms.draw_block(drawn, shot, settings)
            else:
                matrices, last_time = np.array([self._camera] * count), self._last_time
                blocks = uniforms.draw_block(matrices, shot, settings, self._reprojection)
            is_glass = None if settings.xbox.enabled else subject == GLASS  # the console clips it
            merges = subject in (CASTERS, WIDE_PENUMBRAE)
            ground = shot.scene.ground if subject == WIDE_PENUMBRAE else None
            left_out = ground.batch if ground and ground.is_under(shot.eye) else None
            wanted = scene.pieces_of(is_glass, from_light, merges, left_out)
            visible = scene.culler.visible(matrices) & wanted
            if subject == WIDE_PENUMBRAE:
                visible[[view.widest_texels < WIDE_TEXELS for view in views]] = False
            name = viewer, subject, from_light
            return DrawList(
                scene, name, matrices, visible, *blocks, shot.time, shot.origin, last_time
            )

        def draw_list(step: Pass) -> DrawList:
            assert step.draw
            return listed(
                step.draw.subject, step.is_of_one_view, len(views) if step.per_view else 1
            )

        return draw_list
