"""What the panel measures: frame time, time per pass and the widest penumbra in view."""

from time import monotonic

from shadows.gpu.context import Gpu
from shadows.gpu.passes import Format, Pass, Target
from shadows.gpu.pipeline import Execution, Pipeline
from shadows.renderer import Renderer
from shadows.scene.scene import Shot
from shadows.stage import Stage

_INTERVAL_SECONDS = 1.0  # between measurements, each of which waits for the GPU
_PROBE = Pass("probe", (96, 54), (Target("radii", Format.SINGLE),), "viewer/widest.glsl")


class Meters:
    def __init__(self, gpu: Gpu) -> None:
        self.frame_ms = 0.0
        self.pass_ms: dict[str, float] = {}
        self.widest_texels = 0.0  # as a radius
        self._pipeline = Pipeline(gpu)
        self._pipeline.allocate([_PROBE], Execution("fragment", {"XBOX": 0}))
        self._recent: list[float] = []
        self.invalidate()

    def invalidate(self) -> None:
        """Makes the next frame a measured one."""
        self._due = 0.0

    def draw(self, renderer: Renderer, stage: Stage, shot: Shot, seconds: float) -> None:
        """Draws a frame, and now and then measures it. `seconds` is how long the last one took."""
        self._recent.append(seconds * 1e3)
        measured = monotonic() >= self._due
        with renderer.gpu.timer.recording(measured):
            frame = renderer.draw(stage, shot)
        if measured:
            self._due = monotonic() + _INTERVAL_SECONDS
            self.frame_ms, self._recent = sum(self._recent) / len(self._recent), []
            self.pass_ms = renderer.gpu.timer.collect()
            if renderer.plan.on_screen:
                self._pipeline.run(_PROBE, frame.uniforms | renderer.pipeline.textures)
                self.widest_texels = float(self._pipeline.read("radii").max())

    def release(self) -> None:
        self._pipeline.release()
