"""One frame, from top to bottom.

scene ─► occluders ─► the technique's light passes ─┐
  └────► surfaces ──────────────────────────► visibility ─► light and fog ─► picture
"""

from typing import Self

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.errors import InputError
from shadows.frame import Frame
from shadows.gpu.context import Gpu
from shadows.gpu.pipeline import Execution, Pipeline
from shadows.limits import MAX_IMAGE_PIXELS
from shadows.plan import PICTURE, Plan
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Settings
from shadows.stage import Stage
from shadows.techniques.technique import VISIBILITY
from shadows.xbox import mode


class Renderer:
    def __init__(self, gpu: Gpu, settings: Settings) -> None:
        self.gpu = gpu
        self.pipeline = Pipeline(gpu)
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Switches to `settings`. If they are refused, nothing has changed."""
        plan = Plan(settings)
        self._check_sizes(settings)
        if settings.xbox.enabled:
            execution = mode.execution(plan)
        else:
            execution = Execution(self.gpu.backend(settings.image.backend), {"XBOX": 0})
        self.pipeline.allocate(plan.passes, execution)
        self.settings, self.plan = settings, plan
        self.invalidate()

    def invalidate(self) -> None:
        """Makes the next frame run every pass, as if the light had moved."""
        self._light_state: object = None
        self._camera_state: object = None

    def draw(self, stage: Stage, shot: Shot) -> Frame:
        """Draws one frame into `picture`. A progressive technique refines it on each call."""
        plan, technique = self.plan, self.plan.technique
        frame = Frame(self.pipeline, stage, self.settings, shot)

        # Light-space passes are skipped while neither the light nor a caster moves.
        pose = shot.time if shot.scene.moves else None
        light_state = (stage, pose, frame.light, frame.space.clip_from_world.tobytes())
        if light_state != self._light_state:
            frame.draw_from_light(plan.occluders, "scene/occluder.frag")
            technique.prepare(frame)
        camera_state = (light_state, shot.camera)
        if plan.on_screen:
            if camera_state != self._camera_state:
                frame.draw_from_camera(plan.surfaces, "scene/surface.frag")
                technique.restart()
            technique.resolve(frame)
        self._light_state, self._camera_state = light_state, camera_state

        for step in plan.finish:
            frame.run(step, **mode.tile_borders(self.settings, self.pipeline.execution))
        return frame

    def complete(self, stage: Stage, shot: Shot, progress: Progress = quietly) -> None:
        """Draws the frame until a progressive technique has nothing to add."""
        frame, technique = self.draw(stage, shot), self.plan.technique
        if technique.progress < 1:
            while technique.progress < 1:
                progress("Averaging hard shadows", technique.progress)
                technique.resolve(frame)
                self.gpu.timer.submit(self.gpu.context.finish)  # or the bar would run ahead
            self.draw(stage, shot)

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
        """Height × width shares of the light's disc, top row first."""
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
