"""The truth: rays on the CPU, which share nothing with the maps or the G-buffer."""

from pydantic import Field

from shadows.gpu.passes import Pass
from shadows.scene.tracer import Floats
from shadows.scene.tracing import Tracing
from shadows.settings import Options, Settings
from shadows.techniques.inputs import VISIBILITY
from shadows.techniques.technique import Frame, Technique


class RaytracedOptions(Options):
    """How long it refines."""

    section = "raytraced"
    samples: int = Field(ge=1, le=65536, description="Rays toward the light in a penumbra")


class Raytraced(Technique):
    """What every other technique is judged against."""

    summary = "The truth: rays toward the light, traced by Embree."
    options = RaytracedOptions
    numbers = ("raytraced.samples",)
    progressive = True
    console_lacks = "a ray tracer"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tracing: Tracing | None = None
        self.camera_passes = [Pass("rays", settings.surface_size, (VISIBILITY,))]

    def restart(self) -> None:
        self._tracing = None

    def resolve(self, frame: Frame) -> None:
        if self.progress < 1:
            frame.compute(self.camera_passes[0], lambda: self._refined(frame))

    @property
    def progress(self) -> float:
        return self._tracing.progress if self._tracing else 0.0

    def _refined(self, frame: Frame) -> Floats:
        if not self._tracing:
            settings, samples = self._settings, self._settings.options(RaytracedOptions).samples
            size, threshold = settings.surface_size, settings.leaves.threshold
            self._tracing = Tracing(frame.shot, frame.light, size, samples, threshold)
        self._tracing.refine()
        return self._tracing.visibility
