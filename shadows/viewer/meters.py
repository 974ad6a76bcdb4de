"""What the panel measures: frame time, time per pass and the widest penumbra in view."""

from time import monotonic

from shadows.gpu.context import Gpu
from shadows.gpu.passes import Format, Pass, Target, reading
from shadows.gpu.pipeline import Execution, Pipeline
from shadows.render.cascades import CASCADE_LEVEL
from shadows.render.frame import Frame
from shadows.render.gpu_scene import GpuScene
from shadows.render.renderer import Renderer
from shadows.scene.scene import Shot
from shadows.techniques.inputs import LIGHT_DEPTH, RECEIVER_READS

_INTERVAL_SECONDS = 1.0  # between measurements, each of which waits for the GPU
_PROBE = Pass(
    "probe",
    (96, 54),
    (Target("radii", Format.SINGLE),),
    "viewer/widest.glsl",
    reads=RECEIVER_READS | reading(LIGHT_DEPTH, CASCADE_LEVEL),
)


class Meters:
    """The figures of one pane, taken now and then."""

    def __init__(self, gpu: Gpu) -> None:
        self.frame_ms = 0.0
        self.pass_ms: dict[str, float] = {}
        self.widest_texels = 0.0  # as a radius, in the cascade that serves that penumbra
        self.widest_cascade: int | None = None  # None if there is only one map
        self._pipeline = Pipeline(gpu)
        self._recent: list[float] = []
        self.invalidate()

    def invalidate(self) -> None:
        """Makes the next frame a measured one."""
        self._due = 0.0

    def draw(self, renderer: Renderer, stage: GpuScene, shot: Shot, seconds: float) -> None:
        """Draws a frame, and now and then measures it. `seconds` is how long the last one took."""
        self._recent.append(seconds * 1e3)
        measured = monotonic() >= self._due
        with renderer.gpu.timer.recording(measured):
            frame = renderer.draw(stage, shot, steady=True)
        if measured:
            self._due = monotonic() + _INTERVAL_SECONDS
            self.frame_ms, self._recent = sum(self._recent) / len(self._recent), []
            self.pass_ms = renderer.gpu.timer.collect()
            if renderer.plan.on_screen:
                self._probe(renderer, frame)

    def _probe(self, renderer: Renderer, frame: Frame) -> None:
        cascaded, radii = renderer.plan.views > 1, []
        self._pipeline.allocate([_PROBE], Execution("fragment", {"XBOX": 0, "CASCADED": cascaded}))
        for view in renderer.maps.views:
            uniforms = frame.uniforms_of(view) | renderer.pipeline.view_textures[view.index]
            self._pipeline.run(_PROBE, uniforms | {"cascade": float(view.index)})
            radii.append(float(self._pipeline.read("radii").max()))
        self.widest_texels = max(radii)
        self.widest_cascade = radii.index(self.widest_texels) if cascaded else None

    def release(self) -> None:
        self._pipeline.release()
