"""One frame, from top to bottom.

scene ─► G-buffer ─► where the receivers are ─► for each light: its shadow views
            │                                        │ depth, (occluder data), seeds, flood
            └───────────────────────────────► visibility ─► light and fog ─► picture
"""

import math
from dataclasses import replace
from time import monotonic
from typing import Any, Self

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.errors import InputError, UnavailableError
from shadows.gpu.context import Gpu
from shadows.gpu.passes import Pass
from shadows.gpu.pipeline import Execution, Pipeline
from shadows.limits import MAX_IMAGE_PIXELS
from shadows.render.frame import Frame
from shadows.render.gpu_scene import GpuScene
from shadows.render.lighting import ONE_ROUND_LIGHT, Lighting, drawing_order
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
        self._lighting = ONE_ROUND_LIGHT
        self.tile_borders: dict[str, float] = {}
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Switches to `settings`. If they are refused, nothing has changed."""
        self._take(Plan(settings, self._lighting))

    def suit(self, shot: Shot) -> None:
        """Changes the plan if the shot's lights need other passes. Drawing does this itself."""
        if (lighting := Lighting.of(shot, self.settings)) != self.plan.lighting:
            kept = self.pipeline.scissors, self.tile_borders, self.maps.focus
            self._take(Plan(self.settings, lighting))
            self._lighting = lighting
            self.pipeline.scissors, self.tile_borders, self.maps.focus = kept

    def _take(self, plan: Plan) -> None:
        settings = plan.settings
        self._check_sizes(settings)
        if settings.xbox.enabled:
            execution = mode.execution(plan)
        else:
            execution = Execution(self.gpu.backend(settings.image.backend), {"XBOX": 0})
        defines = {**execution.defines, **plan.defines}
        try:
            self.pipeline.allocate(plan.passes, replace(execution, defines=defines), plan.views)
        except UnavailableError:  # out of memory, and the last targets are gone
            self.release()
            if last := vars(self).pop("plan", None):
                self._take(last)
            raise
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
        self._casts = True  # whether the frame's light has shadows to draw
        self._sum: Pass | None = None  # the pass that last added to the other lights' sum
        self._lights_done, self._light_count = 0, 1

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
        self.suit(shot)
        frame = Frame(self.pipeline, self.plan, self.maps, stage, shot)
        finish(self._frame(frame, stage, steady and not self.plan.technique.progressive))
        return frame

    def _frame(self, frame: Frame, stage: GpuScene, steady: bool) -> Work[None]:
        plan, shot = self.plan, frame.shot
        seen = stage, shot.camera, shot.time if shot.scene.moves else None
        if plan.needs_gbuffer and seen != self._seen:
            frame.draw_gbuffer()
        self._seen = seen
        yield from frame.catch_up()
        *others, shown = drawing_order(shot, self.settings)
        if (seen, shot.lights_now, steady) != self._lit:
            self._lit, self._sum, self._lights_done = (seen, shot.lights_now, steady), None, 0
            self._light_count = len(others) + 1
            for number in others:
                yield from self._add_light(frame, number, steady)
                self._lights_done += 1
            frame.shine(shown)
            self._aim(frame, steady)
            yield from frame.catch_up()
        frame.shine(shown)
        if plan.on_screen:
            self._resolve(frame)
        for step in plan.finish:
            frame.run(step, **self.tile_borders, **self._light_so_far())
        yield from frame.catch_up()

    def _aim(self, frame: Frame, steady: bool) -> None:
        """Places the views of the frame's light, and draws those that have changed."""
        plan, light = self.plan, frame.light
        frame.aim(light, steady=steady)
        needed = self.maps.reaches_receivers or not plan.lighting.several
        self._casts = (light.shadows and needed) or not plan.on_screen
        plan.technique.restart()
        if self._casts:
            frame.draw_from_light(plan.occluders, plan.occluder_shader)
            if frame.redrawn:
                plan.technique.prepare(frame)

    def _resolve(self, frame: Frame) -> None:
        if self._casts:
            self.plan.technique.resolve(frame)
        else:
            frame.leave_unshadowed()

    def _add_light(self, frame: Frame, number: int, steady: bool) -> Work[None]:
        """Adds a light other than the last to the sum, unless it reaches nothing in view."""
        light = frame.shot.lights_now[number]
        if not (light.intensity and light.may_reach(frame.clip_from_world)):
            return
        frame.shine(number)
        self._aim(frame, steady)
        if not self.maps.reaches_receivers:
            return
        self._resolve(frame)
        while self._light_progress < 1:
            yield from frame.catch_up()
            yield
            self._resolve(frame)
        *shafts, even, odd = self.plan.other_light
        add = odd if self._sum is even else even
        for step in (*shafts, add):
            frame.run(step, **self._light_so_far())
        self._sum = add
        yield from frame.catch_up()

    def _light_so_far(self) -> dict[str, Any]:
        """The uniforms of frame/other_lights.glsl, and whether the frame's light has its maps."""
        uniforms: dict[str, Any] = {"has_maps": self._casts, "has_other_lights": bool(self._sum)}
        if passes := self.plan.other_light:
            target = (self._sum or passes[-1]).targets[0]
            uniforms["other_lights"] = self.pipeline.textures[target.name]
        return uniforms

    def completion(
        self, stage: GpuScene, shot: Shot, refresh_seconds: float = math.inf
    ) -> Work[Frame]:
        """The finished picture, a pass at a time. While it refines, `picture` stays this fresh."""
        self.suit(shot)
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
        return (self._lights_done + self._light_progress) / self._light_count

    @property
    def _light_progress(self) -> float:
        return self.plan.technique.progress if self.plan.on_screen and self._casts else 1.0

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
