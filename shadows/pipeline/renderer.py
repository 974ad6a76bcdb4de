"""Draws stills and moving frames under one set of settings. frame.py has the frame itself."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shadows.errors import InputError, UnavailableError
from shadows.gpu.context import Gpu, Texture
from shadows.gpu.executor import Executor
from shadows.gpu.run import Run
from shadows.gpu.scene import GpuScene
from shadows.gpu.targets import Pool
from shadows.limits import MAX_IMAGE_PIXELS
from shadows.pipeline.ambient import ambience
from shadows.pipeline.crops import shown_crop
from shadows.pipeline.frame import Resolve, draw_frame, shade
from shadows.pipeline.history import STEADIED, History, Kind, is_cut
from shadows.pipeline.light_frame import Frame, LightFrame
from shadows.pipeline.lighting import ONE_ROUND_LIGHT, Lighting, drawing_order
from shadows.pipeline.plan import Plan
from shadows.pipeline.shading import PICTURE
from shadows.pipeline.shadow_views import ShadowView
from shadows.scene.camera import WHOLE
from shadows.scene.light_space import Window
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Settings
from shadows.techniques import TECHNIQUES
from shadows.techniques.inputs import ABSORBED, INDIRECT, VISIBILITY

_JITTER_STEP = 0.754878  # of a pixel, from each moving frame to the next
_LOOKS_ALONE = {"fog", "look", "image", "split", "lab", "viewer"}  # sections that no shadow heeds


class Renderer:
    """Draws frames under one set of settings. Only a `moving` one keeps a history."""

    settings: Settings
    plan: Plan
    frame: LightFrame  # the last light's, of the last picture

    def __init__(
        self, gpu: Gpu, settings: Settings, moving: bool = False, pool: Pool | None = None
    ) -> None:
        """Renderers with one `pool` share their G-buffer and their maps, and draw those once."""
        self.gpu, self.executor, self.moving = gpu, Executor(gpu, pool), moving
        self.focus: Window | None = None  # what a picture of the light's map shows, if no cascade
        self.columns = self._last_columns = WHOLE  # that it must fill, as fractions of the width
        self.beside: Renderer | None = None  # has the pool's maps, if its views are other ones
        self.metered_as: Settings | None = None  # of the picture whose exposure it shares
        self.has_picture = False  # whether `complete` has written one
        self._lighting, self._faces = ONE_ROUND_LIGHT, 1
        self._views: dict[int, Sequence[ShadowView]] = {}  # none for a light that reaches nothing
        self._kept: dict[tuple[int, int], float] = {}  # MiB, by the light and its maps' side
        self._done, self._number = 0.0, 0  # of a still; and of the last frame, in its history
        self._next: Callable[..., History] | None = None  # once a frame is whole
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Switches to `settings`. If they are refused, nothing has changed."""
        self._load(Plan(settings, self._lighting, self.moving))
        self.tile_fraction = self.plan.tile_fraction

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
        lighting = Lighting.of(shot, self.settings)
        # Once on, it stays on, or a light that is dragged would change the plan to and fro.
        if self.plan.technique.edge_on_triangles:
            edge_on = self._lighting.edge_on or any(map(len, shot.edge_on))
            lighting = lighting._replace(edge_on=edge_on)
        faces = shot.lights[self.settings.image.light].faces
        if (lighting, faces) != (self.plan.lighting, self._faces):
            self._faces = faces
            self._load(Plan(self.settings, lighting, self.moving))
            self._lighting = lighting

    def draw(self, gpu_scene: GpuScene, shot: Shot, live: bool = False) -> None:
        """Draws one frame into `picture`, with only the first step of a progressive technique.

        It depends on the shot and the settings alone, unless it is `live`: then its probes may lag.
        """
        self.replan_for_lights(shot)
        self._draw(gpu_scene, shot, History(), is_live=live)

    def advance(
        self, gpu_scene: GpuScene, shot: Shot, live: bool = False, tick: int | None = None
    ) -> bool:
        """Draws the frame that follows the last one; or if none can, nothing, and returns False.

        A `live` frame's maps are fitted to the last one's receivers, so the GPU is never idle.
        Renderers that are given the same `tick` jitter alike.
        """
        self.replan_for_lights(shot)
        if not self._next or is_cut(self.frame.shot, shot):
            return False
        blending = self.plan.blending
        if live:
            turns = self._number + 1 if tick is None else tick
            self._draw(
                gpu_scene, shot, self._next(Kind.LIVE, _JITTER_STEP * blending.is_temporal, turns)
            )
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
        for _ in self.samples(gpu_scene, shot, progress, refresh_seconds):
            pass

    def samples(
        self, gpu_scene: GpuScene, shot: Shot, progress: Progress, refresh_seconds: float
    ) -> Iterator[None]:
        """As `complete`, but it yields between two samples."""

        def refine(light: LightFrame) -> None:
            technique, due = self.plan.technique, 0.0
            technique.resolve(light)
            while technique.progress < 1:
                if light.is_last and not light.share.number and monotonic() > due:
                    light.draw_maps()  # it may have drawn those of some point instead
                    shade(light)
                    light.run(*self.plan.lists.antialias)
                    self.has_picture, due = True, monotonic() + refresh_seconds
                technique.resolve(light)
                self.gpu.driver.finish()  # or the bar would run ahead
                lights = (order.index(light.number) + technique.progress) / len(order)
                self._done = (light.share.number + lights) / count
                progress(f"Refining {self.settings.technique}", self._done)
            light.draw_maps()

        self.replan_for_lights(shot)
        order, count = drawing_order(shot, self.settings), self.plan.blending.samples
        self.has_picture, self._done, history = False, 0.0, History(Kind.SAMPLE)
        for number in range(count):
            if number and self._next:
                yield
                history = self._next(Kind.SAMPLE, 1 / count, number)
            is_shown = refresh_seconds < math.inf or number == count - 1
            own = refine if self.plan.technique.progressive else None
            self._draw(gpu_scene, shot, replace(history, is_shown=is_shown), own)
            self.executor.stop_timing()
            self.has_picture |= is_shown
            self._done = (number + 1) / count
            progress(f"Drawing {self.settings.technique}", self._done)

    def _draw(
        self,
        gpu_scene: GpuScene,
        shot: Shot,
        history: History,
        refine: Resolve | None = None,
        is_live: bool = False,
    ) -> None:
        self.plan.technique.check(shot.scene)
        (left, right), self._last_columns = self._last_columns, self.columns
        is_wider = self.columns[0] < left or self.columns[1] > right
        history = replace(history.at(shot), is_wider=is_wider)
        metered, kind = self.metered_as or self.settings, Kind.LIVE if is_live else history.kind
        frame = Frame(
            self.executor,
            self.plan,
            gpu_scene,
            shot,
            history,
            ambience(gpu_scene, shot, self.settings, metered, kind),
            shown=shown_crop(self.plan, self.columns),
            tile_fraction=self.tile_fraction,
            focus=self.focus,
            owner_of=partial(self._owner_of, shot),
            views_beside=self.beside._views if self.beside else None,
        )
        self._next, self._number = None, history.number
        lights = draw_frame(frame, refine or LightFrame.resolve)
        self._views = {each.number: each.views if each.is_seen else () for each in lights}
        self.frame, self._next = lights[-1], partial(history.then, shot, self._views)

    def _owner_of(self, shot: Shot, light: int, plan: Plan) -> int | None:
        """The shown light has the first set of maps. Others get their own while there is room."""
        key = light, plan.settings.map_size
        megabytes = plan.views_of(shot.lights[light].faces) * plan.view_megabytes
        is_room = sum(self._kept.values()) + megabytes <= self.plan.kept_megabytes
        if is_room and light != self.settings.image.light:
            self._kept.setdefault(key, megabytes)
        return light if key in self._kept else None

    def _load(self, plan: Plan) -> None:
        settings = plan.settings
        self._check_sizes(settings)
        plan.check_profile()
        backend = self.gpu.backend("fragment" if settings.xbox.enabled else settings.image.backend)
        rows = plan.atlas_rows(self._faces, self.gpu.max_texture_size)
        shared, variants = plan.shared_targets, {n: each.passes for n, each in plan.smaller.items()}
        try:
            self.executor.load(plan.passes, plan.profile, backend, shared, rows, variants)
        except UnavailableError:  # out of memory, and the last targets are gone
            self.release()
            if last := vars(self).pop("plan", None):
                self._load(last)
            raise
        self.settings, self.plan, self.has_picture, self._next = settings, plan, False, None
        self._kept.clear()

    @property
    def is_stale(self) -> bool:
        """Whether a shader has changed, or the technique's name now stands for another."""
        kind = TECHNIQUES.get(self.settings.technique)
        return self.executor.is_stale or not (kind and type(self.plan.technique) is kind)

    @property
    def progress(self) -> float:
        """How much of the picture is finished, from 0 to 1."""
        return self._done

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
        """The visibility; or for the `transmittance` view, that of red, green and blue.

        For the `indirect` view it is that light.
        """
        if self.settings.image.view == "indirect":
            return self.executor.read(INDIRECT.name)[::-1, :, :3].copy()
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
