"""Draws pictures: goes down the frame's list of passes, once for each light."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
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
from shadows.pipeline import uniforms
from shadows.pipeline.frame import MAP_STAGES, TINT_STAGES, Stage
from shadows.pipeline.history import STEADIED, History, Kind, is_cut
from shadows.pipeline.light_frame import LightFrame
from shadows.pipeline.lighting import ONE_ROUND_LIGHT, Lighting, drawing_order
from shadows.pipeline.plan import Plan
from shadows.pipeline.shading import PICTURE
from shadows.pipeline.shadow_views import ShadowView
from shadows.scene.culling import cropped
from shadows.scene.light_space import Window
from shadows.scene.scene import Progress, Shot, quietly
from shadows.scene.transforms import Array
from shadows.settings import Settings
from shadows.techniques import TECHNIQUES
from shadows.techniques.inputs import ABSORBED, VISIBILITY

_PICTURE_STAGES = *TINT_STAGES, Stage.GLASS, Stage.PICTURE, Stage.ANTIALIAS
_JITTER_STEP = 0.754878  # of a pixel, from each moving frame to the next
_LOOKS_ALONE = {"fog", "look", "image", "split", "lab", "viewer"}  # sections that no shadow heeds


class Renderer:
    """Draws frames under one set of settings. Only a `moving` one keeps a history."""

    settings: Settings
    plan: Plan
    frame: LightFrame  # the last light's, of the last picture

    def __init__(self, gpu: Gpu, settings: Settings, moving: bool = False) -> None:
        self.gpu, self.executor, self.moving = gpu, Executor(gpu), moving
        self.focus: Window | None = None  # what a picture of the light's map shows, if no cascade
        self.has_picture = False  # whether `complete` has written one
        self._lighting = ONE_ROUND_LIGHT
        self._parts_done, self._part_count = 0, 1  # each light of each sample is a part
        self._next: Callable[..., History] | None = None  # once a frame is whole
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Switches to `settings`. If they are refused, nothing has changed."""
        self._load(Plan(settings, self._lighting, self.moving))
        self.tile_fraction, self.executor.crops = self.plan.tile_fraction, {}

    def adjust(self, settings: Settings) -> None:
        """As `configure`, but a change of the look alone keeps the maps and the history."""
        if settings == self.settings:
            return
        plan = Plan(settings, self._lighting, self.moving)
        shadows = [each.model_dump(exclude=_LOOKS_ALONE) for each in (settings, self.settings)]
        same_light = settings.image.light == self.settings.image.light
        if same_light and plan.passes == self.plan.passes and shadows[0] == shadows[1]:
            self.settings, self.plan = settings, plan
        else:
            self.configure(settings)

    def replan_for_lights(self, shot: Shot) -> None:
        """Changes the plan if the shot's lights need other passes. Drawing does this itself."""
        if (lighting := Lighting.of(shot, self.settings)) != self.plan.lighting:
            self._load(Plan(self.settings, lighting, self.moving))
            self._lighting = lighting

    def crop(self, left: float, right: float) -> None:
        """Draws only the columns between these fractions of the width, until it is configured."""
        width, height = size = self.settings.surface_size
        first, last = max(int(left * width) - 3, 0), min(int(right * width) + 4, width)
        whole = last - first == width or size == self.settings.map_extent
        self.executor.crops = {} if whole else {size: (first, 0, last - first, height)}

    def draw(self, gpu_scene: GpuScene, shot: Shot) -> None:
        """Draws one frame into `picture`, with only the first step of a progressive technique.

        It depends on the shot and the settings alone.
        """
        self.replan_for_lights(shot)
        self._draw(gpu_scene, shot, History())

    def advance(self, gpu_scene: GpuScene, shot: Shot, live: bool = False) -> bool:
        """Draws the frame that follows the last one; or if none can, nothing, and returns False.

        A `live` frame never waits for the GPU: its maps are fitted to the last one's receivers.
        """
        self.replan_for_lights(shot)
        if not self._next or is_cut(self.frame.shot, shot):
            return False
        blending = self.plan.blending
        if live:
            self._draw(gpu_scene, shot, self._next(Kind.LIVE, _JITTER_STEP * blending.is_temporal))
        else:
            for sample in range(blending.samples):
                self._draw(gpu_scene, shot, self._next(Kind.FILM, 1 / blending.samples, sample))
        return True

    def complete(
        self,
        gpu_scene: GpuScene,
        shot: Shot,
        progress: Progress = quietly,
        refresh_seconds: float = math.inf,
    ) -> None:
        """Draws the finished picture, which depends on the shot and the settings alone.

        Until then `picture` is refreshed this often, if at all. Only the first sample is timed.
        """

        def refine(frame: LightFrame) -> None:
            technique, due = self.plan.technique, 0.0
            while technique.progress < 1:
                if frame.is_last and monotonic() > due:
                    frame.run_stages(*MAP_STAGES, *_PICTURE_STAGES)
                    self.has_picture, due = True, monotonic() + refresh_seconds
                technique.resolve(frame)
                self.gpu.driver.finish()  # or the bar would run ahead
                progress(f"Refining {self.settings.technique}", self.progress)
            if technique.progressive:  # it may have drawn other maps, and shading reads the light's
                frame.run_stages(*MAP_STAGES)

        self.replan_for_lights(shot)
        self.has_picture, samples = False, self.plan.blending.samples
        for number in range(samples):
            history = (
                self._next(Kind.SAMPLE, 1 / samples, number)
                if number and self._next
                else History(Kind.SAMPLE)
            )
            is_shown = refresh_seconds < math.inf or number == samples - 1
            self._draw(gpu_scene, shot, replace(history, is_shown=is_shown), refine)
            self.executor.stop_timing()
            self.has_picture = is_shown
            progress(f"Drawing {self.settings.technique}", self.progress)

    def _draw(
        self,
        gpu_scene: GpuScene,
        shot: Shot,
        history: History,
        refine: Callable[[LightFrame], None] = lambda frame: None,
    ) -> None:
        plan, settings, technique = self.plan, self.settings, self.plan.technique
        technique.check(shot.scene)
        is_sample, order = history.kind is Kind.SAMPLE, drawing_order(shot, settings)
        blocks = uniforms.frame_block(
            shot, settings, history, is_sample or plan.blending.has_history
        )
        blocks |= uniforms.look_block(shot, settings, self.tile_fraction)
        reprojection = uniforms.last_pixel_from_world(history, plan)
        camera_run = self._camera_run(gpu_scene, shot, history, reprojection)
        movers = gpu_scene.culler.moving_spheres
        self._part_count = len(order) * (plan.blending.samples if is_sample else 1)
        self._parts_done, self._next = len(order) * history.number * is_sample, None

        views: dict[int, Sequence[ShadowView]] = {}  # none for a light that reaches nothing
        for number in order:
            light = shot.lights_now[number]
            own = uniforms.light_block(light, shot.eye, has_other_lights=any(views.values()))
            own |= uniforms.history_block(shot, number, history, plan, movers, reprojection)
            frame = LightFrame(
                *(self.executor, plan, gpu_scene, shot, number, light),
                is_first=number == order[0],
                is_last=number == order[-1],
                camera_run=camera_run,
                blocks=blocks | own,
                history=history,
                focus=self.focus,
            )
            technique.restart()
            for stage, passes in plan.stages:
                if stage != Stage.CAMERA:
                    frame.run(*passes)
                elif frame.casts:
                    technique.resolve(frame)
                    refine(frame)
                elif frame.reaches_receivers or frame.is_last:
                    self.executor.clear(VISIBILITY.name, 1.0)
                    if plan.lighting.glass:
                        self.executor.clear(ABSORBED.name, 0.0)
            self.frame, views[number] = frame, frame.views * frame.reaches_receivers
            self._parts_done += 1
        self._next = partial(history.then, shot, views)

    def _camera_run(
        self, gpu_scene: GpuScene, shot: Shot, history: History, reprojection: Array
    ) -> Run:
        settings, size = self.settings, self.settings.surface_size
        matrix = uniforms.clip_from_world(shot, settings, history.jitter)
        first, _, drawn, _ = self.executor.crops.get(size, (0, 0, *size))
        seen = cropped(matrix, (first / size[0], 0), ((first + drawn) / size[0], 1))
        surfaces = gpu_scene.cull(seen, shot.time, shot.origin, "camera", casters=False)
        if history.last and self.plan.blending.has_history:
            surfaces = surfaces._replace(last_time=history.last.time)
        blocks = uniforms.draw_block(matrix, surfaces, settings, shot.eye, reprojection)
        return Run(blocks, draw_list=surfaces)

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
        self.settings, self.plan, self.has_picture, self._next = settings, plan, False, None

    @property
    def is_stale(self) -> bool:
        """Whether a shader has changed, or the technique's name now stands for another."""
        kind = TECHNIQUES.get(self.settings.technique)
        return self.executor.is_stale or not (kind and type(self.plan.technique) is kind)

    @property
    def progress(self) -> float:
        """How much of the picture is finished, from 0 to 1."""
        technique = self.plan.technique
        return min(
            (self._parts_done + technique.progress * technique.progressive) / self._part_count, 1.0
        )

    @property
    def picture(self) -> Texture:
        return self.executor.texture(PICTURE.name)

    def read_picture(self) -> NDArray[np.uint8]:
        """Height × width × 3 sRGB bytes, top row first."""
        return self.executor.read(PICTURE.name)[::-1, :, :3].copy()

    def read_visibility(self) -> NDArray[np.float32]:
        """Height × width fractions of the light's disc, top row first."""
        if not self.plan.blending.has_history:
            return self.executor.read(VISIBILITY.name)[::-1, :, 0].copy()
        steadied = self.executor.read(STEADIED.name, Run(light=self.frame.number))
        return np.asarray(steadied[::-1, :, 0] / 65535, np.float32)

    def read_fractions(self) -> NDArray[np.float32]:
        """The visibility; or for the `transmittance` view, that of red, green and blue."""
        seen = self.read_visibility()
        if self.settings.image.view != "transmittance":
            return seen
        colors = seen[..., None].repeat(3, axis=2)
        if self.plan.lighting.glass:
            colors *= (1 - self.executor.read(ABSORBED.name)[::-1, :, :3]).clip(0, 1)
        return colors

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
