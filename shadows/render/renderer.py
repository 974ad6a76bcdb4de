"""Draws pictures: goes down the frame's list of passes, once for each light."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby
from time import monotonic
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shadows.errors import InputError, UnavailableError
from shadows.gpu.context import Gpu, Texture
from shadows.gpu.executor import Executor
from shadows.gpu.launch import Run
from shadows.gpu.scene import GpuScene
from shadows.limits import MAX_IMAGE_PIXELS
from shadows.render.frame import MAP_STAGES, Stage
from shadows.render.light_frame import LightFrame
from shadows.render.lighting import ONE_ROUND_LIGHT, Lighting, drawing_order
from shadows.render.plan import Plan
from shadows.render.shading import PICTURE
from shadows.render.shadow_views import ShadowView
from shadows.render.uniforms import draw_block, frame_block, light_block, look_block
from shadows.scene.light_space import Window
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Settings
from shadows.techniques import TECHNIQUES
from shadows.techniques.inputs import VISIBILITY


class Renderer:
    """Draws frames under one set of settings."""

    frame: LightFrame  # the last light's, of the last picture

    def __init__(self, gpu: Gpu, settings: Settings) -> None:
        self.gpu, self.executor = gpu, Executor(gpu)
        self.focus: Window | None = None  # what a picture of the light's map shows, if no cascade
        self.has_picture = False  # whether `complete` has written one
        self._lighting = ONE_ROUND_LIGHT
        self._lights_done, self._light_count = 0, 1
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Switches to `settings`. If they are refused, nothing has changed."""
        self._load(Plan(settings, self._lighting))
        self.tile_fraction, self.executor.crops = self.plan.tile_fraction, {}

    def replan_for_lights(self, shot: Shot) -> None:
        """Changes the plan if the shot's lights need other passes. Drawing does this itself."""
        if (lighting := Lighting.of(shot, self.settings)) != self.plan.lighting:
            self._load(Plan(self.settings, lighting))
            self._lighting = lighting

    def crop(self, left: float, right: float) -> None:
        """Draws only the columns between these fractions of the width, until it is configured."""
        width, height = size = self.settings.surface_size
        first, last = max(int(left * width) - 3, 0), min(int(right * width) + 4, width)
        whole = last - first == width or size == self.settings.map_extent
        self.executor.crops = {} if whole else {size: (first, 0, last - first, height)}

    def draw(self, gpu_scene: GpuScene, shot: Shot, steady: bool = False) -> None:
        """Draws one frame into `picture`, with only the first step of a progressive technique.

        The frame depends on the shot and the settings alone, unless it is `steady`, which keeps
        the cascades' hysteresis.
        """
        self._draw(gpu_scene, shot, steady, refine=lambda frame: None)

    def complete(
        self,
        gpu_scene: GpuScene,
        shot: Shot,
        progress: Progress = quietly,
        refresh_seconds: float = math.inf,
    ) -> None:
        """Draws the finished picture. While a technique refines, `picture` stays this fresh."""

        def refine(frame: LightFrame) -> None:
            technique, due = self.plan.technique, 0.0
            while technique.progress < 1:
                if frame.is_last and monotonic() > due:
                    frame.run_stages(*MAP_STAGES, Stage.PICTURE)
                    self.has_picture, due = True, monotonic() + refresh_seconds
                technique.resolve(frame)
                self.gpu.driver.finish()  # or the bar would run ahead
                progress(f"Refining {self.settings.technique}", self.progress)
            if technique.progressive:  # it may have drawn other maps, and shading reads the light's
                frame.run_stages(*MAP_STAGES)

        self.has_picture = False
        self._draw(gpu_scene, shot, False, refine)
        self.has_picture = True

    def _draw(
        self, gpu_scene: GpuScene, shot: Shot, steady: bool, refine: Callable[[LightFrame], None]
    ) -> None:
        self.replan_for_lights(shot)
        plan, settings, technique = self.plan, self.settings, self.plan.technique
        technique.check(shot.scene)
        blocks = frame_block(shot, settings) | look_block(shot, settings, self.tile_fraction)
        camera_run, order = self._camera_run(gpu_scene, shot), drawing_order(shot, settings)
        self._light_count, has_other_lights = len(order), False
        for self._lights_done, number in enumerate(order):
            light = shot.lights_now[number]
            frame = LightFrame(
                *(self.executor, plan, gpu_scene, shot, number, light),
                is_last=number == order[-1],
                camera_run=camera_run,
                blocks=blocks | light_block(light, shot.eye, has_other_lights),
                last_views=self._views.get(number, ()) if steady and settings.on_screen else (),
                focus=self.focus,
            )
            technique.restart()
            for stage, passes in groupby(plan.passes, lambda step: step.stage):
                if stage != Stage.CAMERA:
                    for step in passes:
                        frame.run(step)
                elif frame.casts:
                    technique.resolve(frame)
                    refine(frame)
                elif frame.reaches_receivers or frame.is_last:
                    self.executor.clear(VISIBILITY.name, 1.0)
            has_other_lights |= frame.reaches_receivers
            self.frame, self._views[number] = frame, frame.views
        self._lights_done = self._light_count

    def _camera_run(self, gpu_scene: GpuScene, shot: Shot) -> Run:
        matrix, size = shot.clip_from_world(self.settings.aspect), self.settings.surface_size
        first, _, drawn, _ = self.executor.crops.get(size, (0, 0, *size))
        cropped = matrix.copy()
        cropped[0] = (size[0] * matrix[0] + (size[0] - 2 * first - drawn) * matrix[3]) / drawn
        surfaces = gpu_scene.cull(cropped, shot.time, shot.origin, "camera", casters=False)
        return Run(draw_block(matrix, surfaces, self.settings, shot.eye), draw_list=surfaces)

    def _load(self, plan: Plan) -> None:
        settings = plan.settings
        self._check_sizes(settings)
        plan.check_profile()
        backend = self.gpu.backend("fragment" if settings.xbox.enabled else settings.image.backend)
        try:
            self.executor.load(plan.passes, plan.profile, backend, plan.kept_views)
        except UnavailableError:  # out of memory, and the last targets are gone
            self.release()
            if last := vars(self).pop("plan", None):
                self._load(last)
            raise
        self.settings, self.plan, self.has_picture = settings, plan, False
        self._views: dict[int, Sequence[ShadowView]] = {}  # of each light, in the last frame

    @property
    def is_stale(self) -> bool:
        """Whether a shader has changed, or the technique's name now stands for another."""
        kind = TECHNIQUES.get(self.settings.technique)
        return self.executor.is_stale or not (kind and type(self.plan.technique) is kind)

    @property
    def progress(self) -> float:
        """How much of the picture is finished, from 0 to 1."""
        return min((self._lights_done + self.plan.technique.progress) / self._light_count, 1.0)

    @property
    def picture(self) -> Texture:
        return self.executor.texture(PICTURE.name)

    def read_picture(self) -> NDArray[np.uint8]:
        """Height × width × 3 sRGB bytes, top row first."""
        return self.executor.read(PICTURE.name)[::-1, :, :3].copy()

    def read_visibility(self) -> NDArray[np.float32]:
        """Height × width fractions of the light's disc, top row first."""
        return self.executor.read(VISIBILITY.name)[::-1, :, 0].copy()

    def release(self) -> None:
        self.executor.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _check_sizes(self, settings: Settings) -> None:
        sizes = {"image.size": settings.surface_size, "shadow.map_size": settings.map_extent}
        for key, (width, height) in sizes.items():
            if max(width, height) > self.gpu.max_texture_size:
                raise InputError(
                    f"{key}: {width}x{height} is past this driver's limit of "
                    f"{self.gpu.max_texture_size} a side"
                )
            if width * height > MAX_IMAGE_PIXELS and not settings.xbox.enabled:
                raise InputError(
                    f"{key}: {width}x{height} is past the limit of {MAX_IMAGE_PIXELS:,} pixels"
                )
