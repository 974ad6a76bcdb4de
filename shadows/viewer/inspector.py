"""The pixel inspector in the window. It follows the settings and the view, once they are still."""

from typing import TYPE_CHECKING

from shadows.gpu.context import Texture
from shadows.gpu.jobs import Job
from shadows.gpu.scene import GpuScene
from shadows.pipeline.renderer import Renderer
from shadows.scene.scene import Shot
from shadows.settings import Settings

if TYPE_CHECKING:
    from shadows.lab.inspection import Inspection

Spot = tuple[float, float]  # in fractions of the picture, from its top left


class Inspector:
    """It has a renderer of its own only while it works. With no spot, it chooses one."""

    def __init__(self, spot: Spot | None) -> None:
        self.spot = spot
        self.seen: Inspection | None = None
        self.diagram: Texture | None = None  # of an earlier state, while it is working
        self._job: Job | None = None
        self._subject: object = None

    @property
    def is_working(self) -> bool:
        return self._job is not None

    def update(
        self, gpu_scene: GpuScene, shot: Shot, settings: Settings, width: int, seconds: float
    ) -> None:
        """Works for about this long, on a diagram that is `width` pixels wide."""
        if (subject := (gpu_scene, shot, settings, width)) != self._subject:
            self._stop()
            self._subject, self._job = subject, Job(lambda: self._inspect(*subject))
        elif self._job is not None and self._job.advance(seconds):
            self._job = None

    def release(self) -> None:
        self._stop()
        if self.diagram:
            self.diagram.release()

    def _inspect(self, gpu_scene: GpuScene, shot: Shot, settings: Settings, width: int) -> None:
        from shadows.lab import diagram, inspection  # slow to import

        across, down = settings.image.size
        pixel = self.spot and (int(self.spot[0] * across), int(self.spot[1] * down))
        with Renderer(gpu_scene.gpu, inspection.inspected_settings(settings)) as renderer:
            self.seen = inspection.inspect(renderer, gpu_scene, shot, pixel)
        self.spot = (self.seen.pixel[0] + 0.5) / across, (self.seen.pixel[1] + 0.5) / down
        if self.diagram:
            self.diagram.release()
        self.diagram = gpu_scene.gpu.texture(diagram.diagram_pixels(self.seen, width))

    def _stop(self) -> None:
        if self._job is not None:
            self._job.throw()
            self._job = None
