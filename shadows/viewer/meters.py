"""What the panel measures: frame time, time per pass and the widest penumbra in view."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from shadows.gpu.context import Gpu
from shadows.gpu.passes import Format, Pass, Target, reading
from shadows.gpu.pipeline import Execution, Pipeline
from shadows.render.cascades import CASCADE_LEVEL
from shadows.render.frame import Frame
from shadows.render.gpu_scene import GpuScene
from shadows.render.plan import Plan
from shadows.render.renderer import Renderer
from shadows.scene.light_space import Window
from shadows.scene.scene import Shot
from shadows.techniques.inputs import LIGHT_DEPTH, RECEIVER_READS

_INTERVAL_SECONDS, _INTERVAL_FRAMES = (
    1.0,
    12,
)  # between measurements, each of which waits for the GPU
_PROBE = Pass(
    "probe",
    (96, 54),
    (Target("radii", Format.VECTOR4),),
    "viewer/widest.glsl",
    reads=RECEIVER_READS | reading(LIGHT_DEPTH, CASCADE_LEVEL),
)


class Meters:
    """The figures of one pane, taken now and then."""

    def __init__(self, gpu: Gpu) -> None:
        self.frame_ms = 0.0
        self.pass_ms: dict[str, float] = {}
        self.measured: Plan | None = None  # whose passes those are: the draft's, or the pane's
        self.widest_texels = 0.0  # as a radius, in the cascade that serves that penumbra
        self.widest_cascade: int | None = None  # None if there is only one map
        self.widest_place: Window | None = None  # None if the picture is not the camera's
        self._gpu, self._pipeline = gpu, Pipeline(gpu)
        self._recent: list[float] = []
        self._recorded: Counter[str] = Counter()
        self._due = 0.0

    @property
    def is_due(self) -> bool:
        return monotonic() >= self._due

    def invalidate(self) -> None:
        """Forgets all, and makes the next frame a measured one."""
        self._due, self.measured, self.widest_place = 0.0, None, None

    def draw(self, renderer: Renderer, stage: GpuScene, shot: Shot, seconds: float) -> None:
        """Draws a frame, and now and then measures it. `seconds` is how long the last one took."""
        self._recent.append(seconds * 1e3)
        if not self.is_due:
            renderer.draw(stage, shot, steady=True)
            return
        renderer.redraw()
        with self.recording():
            frame = renderer.draw(stage, shot, steady=True)
        self.frame_ms, self._recent = sum(self._recent) / len(self._recent), []
        self.take(renderer, frame)

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Adds the time of the passes in here to the next `take`."""
        with self._gpu.timer.recording():
            yield
        self._collect()

    def discard(self) -> None:
        self._recorded.clear()

    def take(self, renderer: Renderer, frame: Frame) -> None:
        """Makes the figures those of this frame."""
        self._collect()
        self.pass_ms, self.measured = dict(self._recorded), renderer.plan
        self._due = monotonic() + max(_INTERVAL_SECONDS, _INTERVAL_FRAMES * self.frame_ms / 1e3)
        if renderer.plan.on_screen:
            self._probe(renderer, frame)
            self._collect()
        self.discard()

    def _collect(self) -> None:
        self._recorded.update(self._gpu.timer.collect())

    def _probe(self, renderer: Renderer, frame: Frame) -> None:
        cascaded, maps, found = renderer.plan.views > 1, renderer.maps, []
        self._pipeline.allocate(
            [_PROBE], Execution("fragment", {"XBOX": 0, **renderer.plan.defines})
        )
        for view in maps.views:
            uniforms = frame.uniforms_of(view) | renderer.pipeline.slot_textures(view.slot)
            self._pipeline.run(_PROBE, uniforms | {"cascade": float(view.index)})
            points = self._pipeline.read("radii").reshape(-1, 4)
            found.append((*points[points[:, 0].argmax(), :3].tolist(), view.index))
        self.widest_texels, x, y, cascade = max(found)
        self.widest_cascade = cascade if cascaded else None
        self.widest_place = maps.windows[cascade].shifted((x, y))

    def release(self) -> None:
        self._pipeline.release()
