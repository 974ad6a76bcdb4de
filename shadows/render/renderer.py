"""One frame, from top to bottom.

scene ─► G-buffer ─► where the receivers are ─► for each light: its shadow views
            │                                        │ depth, (occluder data), seeds, flood
            └───────────────────────────────► visibility ─► light and fog ─► picture
"""

import math
from dataclasses import replace
from time import monotonic
from typing import Self

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.errors import InputError
from shadows.gpu.context import Gpu
from shadows.gpu.pipeline import Execution, Pipeline
from shadows.limits import MAX_IMAGE_PIXELS
from shadows.render.frame import Frame
from shadows.render.gpu_scene import GpuScene
from shadows.render.plan import PICTURE, Plan
from shadows.render.shadow_maps import ShadowMaps
from shadows.render.work import Work, finish
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Settings
from shadows.techniques.technique import VISIBILITY
from shadows.xbox import mode


class Renderer:
    """Draws frames under one set of settings, and keeps what the next frame can use again."""

    def __init__(self, gpu: Gpu, settings: Settings, pipeline: Pipeline | None = None) -> None:
        self.gpu = gpu
        self.pipeline = pipeline or Pipeline(gpu)
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Switches to `settings`. If they are refused, nothing has changed."""
        plan = Plan(settings)
        self._check_sizes(settings)
        if settings.xbox.enabled:
            execution = mode.execution(plan)
        else:
            execution = Execution(self.gpu.backend(settings.image.backend), {"XBOX": 0})
        defines = {**execution.defines, "CASCADED": plan.views > 1}
        self.pipeline.allocate(plan.passes, replace(execution, defines=defines), plan.views)
        self.pipeline.scissors = {}
        self.settings, self.plan = settings, plan
        self.tile_borders = mode.tile_borders(settings, execution)
        self.invalidate()

    def invalidate(self) -> None:
        """Makes the next frame run every pass, as if the light had moved."""
        self.maps = ShadowMaps(self.pipeline, self.plan)
        self.has_picture = False  # whether a `completion` has written one since
        self._seen: object = None  # all that the G-buffer depends on
        self._lit: object = None  # all that the shadow views depend on

    def crop(self, left: float, right: float) -> None:
        """Draws only the columns between these fractions of the width, until it is configured."""
        width, height = size = self.settings.surface_size
        first, last = max(int(left * width) - 3, 0), min(int(right * width) + 4, width)
        whole = last - first == width or size == self.settings.map_extent
        self.pipeline.scissors = {} if whole else {size: (first, 0, last - first, height)}
        self._seen = self._lit = None

    def redraw(self) -> None:
        """As `invalidate`, but a steady fit still leans toward the last one."""
        self._seen = self._lit = None
        self.maps.forget_contents()

    def draw(self, stage: GpuScene, shot: Shot, steady: bool = False) -> Frame:
        """Draws one frame into `picture`. A progressive technique refines it on each call.

        The frame depends on the shot and the settings alone, unless it is `steady`: then the
        cascades keep the last frame's texel sizes while those are nearly as good.
        """
        frame = Frame(self.pipeline, self.plan, self.maps, stage, shot)
        finish(self._frame(frame, stage, steady and not self.plan.technique.progressive))
        return frame

    def _frame(self, frame: Frame, stage: GpuScene, steady: bool) -> Work[None]:
        plan, technique, shot = self.plan, self.plan.technique, frame.shot
        seen = stage, shot.camera, shot.time if shot.scene.moves else None
        if plan.needs_gbuffer and seen != self._seen:
            frame.draw_gbuffer()
        self._seen = seen
        yield from frame.catch_up()

        for light in shot.lights_now:
            frame.shine(light)
            if (seen, light, steady) != self._lit:
                self._lit = seen, light, steady
                frame.aim(light, steady=steady)
                frame.draw_from_light(plan.occluders, plan.occluder_shader)
                if frame.redrawn:
                    technique.prepare(frame)
                technique.restart()
                yield from frame.catch_up()
            if plan.on_screen:
                technique.resolve(frame)

        for step in plan.finish:
            frame.run(step, **self.tile_borders)
        yield from frame.catch_up()

    def completion(
        self, stage: GpuScene, shot: Shot, refresh_seconds: float = math.inf
    ) -> Work[Frame]:
        """The finished picture, a pass at a time. While it refines, `picture` stays this fresh."""
        try:
            while True:
                frame = Frame(self.pipeline, self.plan, self.maps, stage, shot)
                frame.defer()
                yield from self._frame(frame, stage, steady=False)
                self.has_picture, due = True, monotonic() + refresh_seconds
                if self.progress == 1:
                    return frame
                while self.progress < 1 and monotonic() < due:
                    self.plan.technique.resolve(frame)
                    yield from frame.catch_up()
                    yield
        except GeneratorExit:
            self.invalidate()  # some passes that count as run were still waiting
            raise

    def complete(self, stage: GpuScene, shot: Shot, progress: Progress = quietly) -> None:
        """Draws the frame until a progressive technique has nothing to add."""
        if not self.plan.technique.progressive:
            self.draw(stage, shot)
        if self.plan.technique.progressive or self.progress < 1:
            for _ in self.completion(stage, shot):
                progress(f"Refining {self.settings.technique}", self.progress)
                self.gpu.timer.submit(self.gpu.context.finish)  # or the bar would run ahead

    @property
    def progress(self) -> float:
        return self.plan.technique.progress if self.plan.on_screen else 1.0

    @property
    def backend(self) -> str:
        return self.pipeline.execution.backend

    @property
    def picture(self) -> moderngl.Texture:
        return self.pipeline.textures[PICTURE.name]

    def read_picture(self) -> NDArray[np.uint8]:
        """Height × width × 3 sRGB bytes, top row first."""
        return self.pipeline.read(PICTURE.name)[::-1, :, :3].copy()

    def read_visibility(self) -> NDArray[np.float32]:
        """Height × width fractions of the light's disc, top row first."""
        return self.pipeline.read(VISIBILITY.name)[::-1, :, 0].copy()

    def release(self) -> None:
        self.pipeline.release()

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
