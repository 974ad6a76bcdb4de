"""What the panel measures: frame time, time per pass and the widest penumbra in view."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from time import monotonic

import numpy as np

from shadows.gpu.passes import Format, Pass, Target
from shadows.gpu.scene import GpuScene
from shadows.gpu.timers import PassTimer
from shadows.render.plan import Plan
from shadows.render.renderer import Renderer
from shadows.scene.light_space import Window
from shadows.scene.scene import Shot
from shadows.techniques.inputs import GBUFFER_DEPTH
from shadows.viewer.cut_off import find_cut_off
from shadows.viewer.inspector import Spot

_INTERVAL_SECONDS, _INTERVAL_FRAMES = 1.0, 12  # between measurements, which run every pass
_PROBE = Pass("probe", (96, 54), (Target("radii", Format.VECTOR4),), "viewer/widest.glsl")


class Meters:
    """The figures of one pane, taken now and then."""

    def __init__(self) -> None:
        self.frame_ms = 0.0
        self.pass_ms: dict[str, float] = {}
        self.measured: Plan | None = None  # whose passes those are: the draft's, or the pane's
        self.widest_texels = 0.0  # as a radius in its own cascade, or in pixels for jfa-eye
        self.widest_cascade: int | None = None  # None if there is only one map
        self.widest_place: Window | None = None  # None if the picture is not the camera's
        self.columns = 0.0, 1.0  # of the picture that are on show, as fractions of its width
        self._cut_off: Spot | None = None
        self._view: object = None  # the camera and the lights under which that was found
        self._last_view: object = None
        self._recent: list[float] = []
        self._timed: tuple[PassTimer, Plan] | None = None
        self._due = 0.0

    @property
    def is_due(self) -> bool:
        return monotonic() >= self._due

    def invalidate(self) -> None:
        """Forgets all, and makes the next frame a measured one."""
        self._collect()
        self._due, self.measured, self.widest_place = 0.0, None, None
        self._cut_off = None

    def cut_off_in(self, shot: Shot) -> Spot | None:
        return self._cut_off if self._view == (shot.camera, shot.lights) else None

    def draw(self, renderer: Renderer, gpu_scene: GpuScene, shot: Shot, seconds: float) -> None:
        """Draws a frame, and now and then measures it. `seconds` is how long the last one took."""
        self._recent.append(seconds * 1e3)
        self._collect()
        view = shot.camera, shot.lights
        measuring: AbstractContextManager[None] = nullcontext()
        if self.is_due:
            self.frame_ms, self._recent = sum(self._recent) / len(self._recent), []
            is_late = bool(self.measured) and not renderer.gpu.is_software
            # A label that has lost its place finds it again when the camera comes to rest.
            is_lost = self._cut_off and self._view != view and self._last_view == view
            measuring = self.measuring(renderer, is_late and not is_lost)
        self._last_view = view
        with measuring:
            if not renderer.advance(gpu_scene, shot, live=True):
                renderer.draw(gpu_scene, shot)

    @contextmanager
    def measuring(self, renderer: Renderer, is_late: bool = False) -> Iterator[None]:
        """Makes the figures those of the frame that is drawn in here, with every pass run.

        A late one waits for nothing: it takes only the times, and those in the next frame.
        """
        self._collect()
        renderer.executor.invalidate()
        with renderer.executor.timing() as timer:
            yield
        self._timed = timer, renderer.plan
        self._due = monotonic() + max(_INTERVAL_SECONDS, _INTERVAL_FRAMES * self.frame_ms / 1e3)
        if not is_late:
            self._collect()
            if renderer.settings.on_screen:
                self._find_widest(renderer)

    def _collect(self) -> None:
        if self._timed:
            (timer, self.measured), self._timed = self._timed, None
            self.pass_ms = timer.collect()

    def _find_widest(self, renderer: Renderer) -> None:
        frame, technique = renderer.frame, renderer.plan.technique
        grids = np.array(frame.probe(_PROBE))
        radii = grids[..., 3 if technique.floods_screen else 0]
        widest = np.unravel_index(radii.argmax(), radii.shape)
        self.widest_texels, cascade = float(radii[widest]), int(widest[0])
        self.widest_cascade = cascade if frame.plan.views > 1 else None
        self.widest_place = frame.views[cascade].window.shifted(grids[widest][1:3].tolist())
        self._cut_off, self._view = None, (frame.shot.camera, frame.shot.lights)
        if 0 < technique.reach_texels < self.widest_texels:
            pixels = (grids[..., 3] * (radii > technique.reach_texels)).max(axis=0)[::-1]
            is_too_wide = pixels > 0.4 * grids[..., 3].max()  # where it shows
            depth = renderer.executor.read(GBUFFER_DEPTH.name)[::-1, :, 0]
            visibility = renderer.read_visibility()
            self._cut_off = find_cut_off(visibility, depth, is_too_wide, self.columns)
