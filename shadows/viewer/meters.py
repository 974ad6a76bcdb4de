"""What the panel measures: frame time, time per pass and the widest penumbra in view."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shadows.gpu.passes import Format, Pass, Target
from shadows.gpu.scene import GpuScene
from shadows.gpu.timers import PassTimer
from shadows.pipeline.light_frame import LightFrame
from shadows.pipeline.plan import Plan
from shadows.pipeline.renderer import Renderer
from shadows.scene.light_space import Window
from shadows.scene.scene import Shot
from shadows.techniques.inputs import GBUFFER_DEPTH
from shadows.viewer.cut_off import find_cut_off
from shadows.viewer.inspector import Spot

_INTERVAL_SECONDS, _INTERVAL_FRAMES = 1.0, 12  # between measurements, which run every pass
_PROBE = Pass("probe", (96, 54), (Target("radii", Format.VECTOR4),), "viewer/widest.glsl")


class _Measurement(NamedTuple):
    """What has been asked of the GPU, and has yet to be read."""

    timer: PassTimer
    frame: LightFrame
    radii: list[Callable[[], NDArray[Any]]]  # for each shadow view


class Meters:
    """The figures of one pane, taken now and then."""

    def __init__(self) -> None:
        self.frame_ms = 0.0
        self.pass_ms: dict[str, float] = {}
        self.measured: Plan | None = None  # whose passes those are: the draft's, or the pane's
        self.widest_texels = 0.0  # as a radius in its own cascade, or in pixels for jfa-eye
        self.widest_where = ""  # such as " in cascade 2"; nothing if there is only one map
        self.widest_place: Window | None = None  # None if the picture is not the camera's
        self.inset_place: Window | None = None  # for the inset of the flood, if not the widest
        self.columns = 0.0, 1.0  # of the picture that are on show, as fractions of its width
        self._cut_off: Spot | None = None
        self._view: object = None  # the camera and the lights under which that was found
        self._last_view: object = None
        self._recent: list[float] = []
        self._pending: _Measurement | None = None
        self._due = 0.0

    @property
    def is_due(self) -> bool:
        return monotonic() >= self._due

    def invalidate(self) -> None:
        """Forgets all, and makes the next frame a measured one."""
        self._collect()
        self._due, self.measured, self.widest_place = 0.0, None, None
        self._cut_off = self.inset_place = None

    def cut_off_in(self, shot: Shot) -> Spot | None:
        return self._cut_off if self._view == (shot.camera, shot.lights) else None

    def draw(
        self, renderer: Renderer, gpu_scene: GpuScene, shot: Shot, seconds: float, tick: int
    ) -> None:
        """Draws a frame, and now and then measures it. `seconds` is how long the last one took."""
        self._recent.append(seconds * 1e3)
        self._collect()
        view = shot.camera, shot.lights
        measuring: AbstractContextManager[None] = nullcontext()
        if self.is_due:
            self.frame_ms, self._recent = sum(self._recent) / len(self._recent), []
            is_late = bool(self.measured) and not renderer.gpu.is_software
            # The cut-off's label is placed anew when the camera and the lights come to rest.
            is_lost = self._view != view and self._last_view == view
            measuring = self.measuring(renderer, is_late and not is_lost)
        self._last_view = view
        with measuring:
            if not renderer.advance(gpu_scene, shot, live=True, tick=tick):
                renderer.draw(gpu_scene, shot, live=True)

    @contextmanager
    def measuring(self, renderer: Renderer, is_late: bool = False) -> Iterator[None]:
        """Makes the figures those of the frame that is drawn in here, with every pass run.

        A late one waits for nothing: its figures arrive in the next frame, and it places no label.
        """
        self._collect()
        renderer.executor.invalidate()
        with renderer.executor.timing() as timer:
            yield
        radii = renderer.frame.probe(_PROBE) if renderer.settings.on_screen else []
        self._pending = _Measurement(timer, renderer.frame, radii)
        self._due = monotonic() + max(_INTERVAL_SECONDS, _INTERVAL_FRAMES * self.frame_ms / 1e3)
        if not is_late and (grids := self._collect()) is not None:
            self._place_label(renderer, grids)

    def _collect(self) -> NDArray[Any] | None:
        """Takes in the last measurement, and gives its probes, if it has any."""
        if not self._pending:
            return None
        (timer, frame, probes), self._pending = self._pending, None
        self.measured, self.pass_ms = frame.plan, timer.collect()
        if not probes:
            return None
        grids = np.array([collect() for collect in probes])
        radii = _radii(grids, frame.plan)
        widest = np.unravel_index(radii.argmax(), radii.shape)
        self.widest_texels, view = float(radii[widest]), frame.views[int(widest[0])]
        kind = "in cascade" if view.face.number == frame.views[0].face.number else "on face"
        self.widest_where = f" {kind} {view.number}" if frame.plan.views > 1 else ""
        self.widest_place = view.window.shifted(grids[widest][1:3].tolist())
        return grids

    def _place_label(self, renderer: Renderer, grids: NDArray[Any]) -> None:
        shot, technique = renderer.frame.shot, renderer.plan.technique
        reach = technique.reach_texels
        self._cut_off, self._view = None, (shot.camera, shot.lights)
        if 0 < reach < self.widest_texels and not technique.searches_beyond:
            pixels = (grids[..., 3] * (_radii(grids, renderer.plan) > reach)).max(axis=0)[::-1]
            is_too_wide = pixels > 0.4 * grids[..., 3].max()  # where it shows
            depth = renderer.executor.read(GBUFFER_DEPTH.name)[::-1, :, 0]
            visibility = renderer.read_visibility()
            self._cut_off = find_cut_off(visibility, depth, is_too_wide, self.columns)
        if reach > 0 and not technique.floods_screen:
            self._aim_inset(renderer.frame, grids)

    def _aim_inset(self, frame: LightFrame, grids: NDArray[Any]) -> None:
        """At the label's edge; or with no label, at the penumbra that is widest on show."""
        _, rows, columns, _ = grids.shape
        down, across = (
            1 - (np.arange(rows)[:, None] + 0.5) / rows,
            (np.arange(columns) + 0.5) / columns,
        )
        widths = grids[..., 3] * ((self.columns[0] <= across) & (across <= self.columns[1]))
        if spot := self._cut_off:
            widths = widths / (0.002 + (across - spot[0]) ** 2 + (down - spot[1]) ** 2)
        if widths.any():
            best = np.unravel_index(widths.argmax(), widths.shape)
            self.inset_place = frame.views[best[0]].window.shifted(grids[best][1:3].tolist())


def _radii(grids: NDArray[Any], plan: Plan) -> NDArray[Any]:
    """In the units of the technique's flood: texels, or pixels for one that floods the screen."""
    return grids[..., 3 if plan.technique.floods_screen else 0]
