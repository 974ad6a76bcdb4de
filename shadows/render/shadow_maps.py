"""Places a light's shadow views for a frame, and remembers them for the next."""

import math
import struct
from collections.abc import Sequence
from typing import Any

from shadows.gpu.pipeline import Pipeline
from shadows.gpu.shaders import matrix_bytes
from shadows.render.cascades import read_receivers
from shadows.render.plan import Plan
from shadows.render.shadow_view import ShadowView
from shadows.scene import transforms
from shadows.scene.cascades import fit_cascades
from shadows.scene.light_space import Projection, Region, Window
from shadows.scene.scene import Shot
from shadows.scene.transforms import Array

_AUTO_DISTANCE = 4.0  # times the distance from the scene's own camera to its target


class ShadowMaps:
    """The shadow views of one light. Those in use are `views`, the widest first."""

    def __init__(self, pipeline: Pipeline, plan: Plan) -> None:
        self._pipeline, self._plan = pipeline, plan
        self._all = [ShadowView(index) for index in range(plan.views)]
        self.views: list[ShadowView] = []
        self.windows: list[Window] = []
        self.focus: Window | None = None  # what the light's views show in place of a cascade
        self._fitted: list[Window] = []

    def place(
        self,
        projection: Projection,
        shot: Shot,
        eye: Array,
        uniforms: dict[str, Any],
        jitter_texels: tuple[float, float],
        steady: bool,
    ) -> None:
        """Fits the views to the G-buffer, which has been drawn with `uniforms`, or to the scene.

        A `steady` fit leans toward the last one.
        """
        settings = self._plan.settings
        shadow, (width, height) = settings.shadow, settings.image.size
        distance = shadow.distance or shadow.scene_fit_distance
        distance = distance or _AUTO_DISTANCE * shot.scene.camera.distance
        region = Region.seen_by(shot.camera, width / height, distance)
        single = projection.scene_window(region, shadow.map_size)
        filtered = self._plan.technique.filter_texels * single.texel
        projection.widest_penumbra = max(projection.widest_penumbra, filtered)
        last = self._fitted if steady else ()
        fits = self._plan.fits_receivers
        windows = self._fitted = self._fit(projection, eye, uniforms, last) if fits else [single]
        if not self._plan.on_screen:
            windows = [self.focus or windows[min(settings.image.cascade, len(windows) - 1)]]

        self.windows = [window.shifted(jitter_texels) for window in windows]
        self.views = self._all[: len(windows)]
        floor, ceiling = shot.scene.levels
        levels = floor - shot.camera.position[1], ceiling - shot.camera.position[1]
        world_from_offset = transforms.translation(eye)
        for view, window in zip(self.views, self.windows, strict=True):
            space = projection.space(window, shadow.map_size)
            view.place(space, world_from_offset, levels, single.texel)

    def forget_contents(self) -> None:
        for view in self._all:
            view.contents = None

    def finer_windows(self) -> bytes:
        """The uniform of shadow/cascades/levels.glsl: each finer view as cascade 0 sees it."""
        (widest, *finer), middle = self.windows, self._plan.settings.shadow.map_size / 2
        values = []
        for x, y, texel, _ in finer:
            place = (x - widest.x) / widest.texel + middle, (y - widest.y) / widest.texel + middle
            values += [*place, widest.texel / texel]
        values += [1e9, 1e9, 1.0] * (len(self._all) - len(self.windows))  # out of everyone's reach
        return struct.pack(f"{len(values)}f", *values)

    def _fit(
        self, projection: Projection, eye: Array, uniforms: dict[str, Any], last: Sequence[Window]
    ) -> list[Window]:
        shadow = self._plan.settings.shadow
        fade_distance = shadow.distance if shadow.distance and projection.fades else math.inf
        plane_from_offset, origin = projection.seen_from(eye)
        (left, bottom, right, top), (x, y) = projection.bounds, origin.tolist()
        uniforms = uniforms | {
            "plane_from_offset": matrix_bytes(plane_from_offset),
            "plane_bounds": (left - x, bottom - y, right - x, top - y),
            "fade_distance": min(fade_distance, 1e18),
        }
        for step in self._plan.receivers:
            self._pipeline.run(step, uniforms)
        receivers = read_receivers(self._pipeline, origin)
        return fit_cascades(
            projection, receivers, shadow.map_size, shadow.cascades, fade_distance, last
        )
