"""Places a light's shadow views for a frame, and remembers them for the next."""

import math
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

from shadows.gpu.passes import Pass
from shadows.gpu.pipeline import Pipeline
from shadows.gpu.shaders import matrix_bytes
from shadows.render.cascades import read_receivers
from shadows.render.plan import Plan
from shadows.render.shadow_view import ShadowView
from shadows.scene import transforms
from shadows.scene.cascades import Receivers, fit_cascades, fit_face
from shadows.scene.light_space import Projection, Region, Window
from shadows.scene.scene import Shot
from shadows.scene.transforms import Array

_AUTO_DISTANCE = 4.0  # times the distance from the scene's own camera to its target
_SHARED = -1  # in place of a light's number


class _Placed(NamedTuple):
    key: int  # the number of the cascade or the face
    projection: Projection
    window: Window
    scene_texel: float


class ShadowMaps:
    """The shadow views of the light that is being drawn. Those in use are `views`, widest first.

    Views keep their targets from frame to frame while the plan has room, and share them after that.
    """

    def __init__(self, pipeline: Pipeline, plan: Plan) -> None:
        self._pipeline, self._plan = pipeline, plan
        self.views: list[ShadowView] = []
        self.windows: list[Window] = []
        self.focus: Window | None = None  # what the light's views show in place of a cascade
        self.reaches_receivers = True
        self.assignment: Sequence[Pass] = ()  # the passes that give each pixel one of `views`
        self.assignment_uniforms: dict[str, bytes] = {}
        self._all: dict[tuple[int, int], ShadowView] = {}  # by light, and cascade or face
        self._fitted: dict[int, list[Window]] = {}  # by light

    def place(
        self,
        number: int,
        faces: Sequence[Projection],
        shot: Shot,
        eye: Array,
        uniforms: dict[str, Any],
        jitter_texels: tuple[float, float],
        steady: bool,
    ) -> None:
        """Fits the views of light `number` to the G-buffer, or to the scene.

        The G-buffer has been drawn with `uniforms`. A `steady` fit leans toward the last one.
        """
        plan, settings = self._plan, self._plan.settings
        shadow, (width, height) = settings.shadow, settings.image.size
        distance = shadow.distance or shadow.scene_fit_distance
        distance = distance or _AUTO_DISTANCE * shot.scene.camera.distance
        region = Region.seen_by(shot.camera, width / height, distance)
        placed: list[_Placed] = []
        self.reaches_receivers = not plan.receivers
        for face, projection in enumerate(faces):
            single = projection.scene_window(region, shadow.map_size)
            filtered = plan.technique.filter_texels * single.texel
            projection.widest_penumbra = max(projection.widest_penumbra, filtered)
            windows = [single]
            if plan.receivers:
                receivers = self._receivers(projection, eye, uniforms)
                self.reaches_receivers |= receivers.exist
                if len(faces) == 1 and plan.fits_receivers:
                    windows = self._cascades(number, projection, receivers, steady)
                elif receivers.exist and plan.fits_receivers:
                    windows = [fit_face(projection, receivers, shadow.map_size)]
                elif not receivers.exist and (placed or face + 1 < len(faces)):
                    windows = []  # but a light always has one view
            placed += [
                _Placed(face + n, projection, w, single.texel) for n, w in enumerate(windows)
            ]
        if not plan.on_screen:
            shown = placed[min(settings.image.cascade, len(placed) - 1)]
            placed = [shown._replace(window=self.focus or shown.window)]
        self.windows = [each.window.shifted(jitter_texels) for each in placed]
        self.views = [self._view(number, each.key, index) for index, each in enumerate(placed)]
        floor, ceiling = shot.scene.levels
        levels = floor - shot.camera.position[1], ceiling - shot.camera.position[1]
        world_from_offset = transforms.translation(eye)
        for view, window, each in zip(self.views, self.windows, placed, strict=True):
            space = each.projection.space(window, shadow.map_size)
            view.place(space, world_from_offset, levels, each.scene_texel)
        if len(faces) == 1 and plan.assignment:
            self.assignment = plan.assignment
            self.assignment_uniforms = {"finer_windows": self._finer_windows()}
        elif plan.face_assignment:
            self.assignment = plan.face_assignment
            self.assignment_uniforms = {"face_depths": self._face_depths(placed, eye)}

    def forget_contents(self) -> None:
        for view in self._all.values():
            view.contents = None

    def _view(self, number: int, key: int, index: int) -> ShadowView:
        name = number, key
        if (
            name not in self._all
            and sum(light != _SHARED for light, _ in self._all) >= self._plan.kept_views
        ):
            name = _SHARED, index
        if name not in self._all:
            self._all[name] = ShadowView(slot=len(self._all))
        self._all[name].index = index
        return self._all[name]

    def _finer_windows(self) -> bytes:
        """The uniform of shadow/cascades/levels.glsl: each finer view as cascade 0 sees it."""
        shadow = self._plan.settings.shadow
        (widest, *finer), middle, values = self.windows, shadow.map_size / 2, []
        for x, y, texel, _ in finer:
            place = (x - widest.x) / widest.texel + middle, (y - widest.y) / widest.texel + middle
            values += [*place, widest.texel / texel]
        values += [1e9, 1e9, 1.0] * (shadow.cascades - len(self.windows))  # out of everyone's reach
        return struct.pack(f"{len(values)}f", *values)

    def _face_depths(self, placed: Sequence[_Placed], eye: Array) -> bytes:
        """The uniform of shadow/cascades/faces.glsl."""
        values = [x for each in placed for x in each.projection.seen_from(eye)[0][3].tolist()]
        values += [0, 0, 0, -1e30] * (self._plan.lighting.faces - len(placed))
        return struct.pack(f"{len(values)}f", *values)

    def _fade_distance(self, projection: Projection) -> float:
        distance = self._plan.settings.shadow.distance
        return distance if distance and projection.fades else math.inf

    def _receivers(self, projection: Projection, eye: Array, uniforms: dict[str, Any]) -> Receivers:
        plane_from_offset, origin = projection.seen_from(eye)
        left, bottom, right, top = projection.own_bounds or projection.bounds
        x, y = origin.tolist()
        uniforms = uniforms | {
            "plane_from_offset": matrix_bytes(plane_from_offset),
            "plane_bounds": (left - x, bottom - y, right - x, top - y),
            "fade_distance": min(self._fade_distance(projection), 1e18),
        }
        for step in self._plan.receivers:
            self._pipeline.run(step, uniforms)
        return read_receivers(self._pipeline, origin)

    def _cascades(
        self, number: int, projection: Projection, receivers: Receivers, steady: bool
    ) -> list[Window]:
        shadow, last = self._plan.settings.shadow, self._fitted.get(number, ()) if steady else ()
        fade_distance = self._fade_distance(projection)
        self._fitted[number] = fit_cascades(
            projection, receivers, shadow.map_size, shadow.cascades, fade_distance, last
        )
        return self._fitted[number]
