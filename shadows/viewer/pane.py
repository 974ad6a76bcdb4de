"""One side of the window: quick while things move, and at full quality once they are still."""

from math import inf
from time import monotonic

from shadows.gpu.context import Gpu
from shadows.gpu.jobs import Job
from shadows.gpu.scene import GpuScene
from shadows.pipeline.renderer import Renderer
from shadows.scene.scene import Shot
from shadows.settings import Settings
from shadows.viewer.meters import Meters

_SETTLE_SECONDS = 0.2  # of stillness, before the finished picture is begun
_REFRESH_SECONDS = 1.5  # between the pictures of a technique that is still refining


class Pane(Renderer):
    """A renderer at full quality, with a `draft` to stand in for it if it is slow."""

    def __init__(self, gpu: Gpu, settings: Settings) -> None:
        self.draft: Renderer | None = None
        self.meters = Meters()
        self._job: Job | None = None
        self._showing: object = None  # all that the quick picture depends on
        self._since = 0.0
        super().__init__(gpu, settings, moving=True)

    @property
    def quick(self) -> Renderer:
        return self.draft or self

    @property
    def shown(self) -> Renderer:
        return self if self.has_picture else self.quick

    @property
    def is_drawn(self) -> bool:
        """Whether `quick` holds a picture of its present settings."""
        return self._showing is not None

    @property
    def is_finished(self) -> bool:
        return self.is_drawn and self._job is None

    def set_up(self, settings: Settings, draft: Settings | None) -> None:
        """If either is refused, the caller sets the last good ones again."""
        if (settings, draft) == (self.settings, self.draft and self.draft.settings):
            return
        self._stop()
        self._showing = None
        self.moving = draft is None
        self.configure(settings)
        if self.draft and not draft:
            self.draft.release()
            self.draft = None
        elif draft:
            self.draft = self.draft or Renderer(self.gpu, draft, moving=True)
            self.draft.configure(draft)
            self.draft.tile_fraction = self.tile_fraction  # a small picture would fit in one tile
        self.meters.invalidate()

    def show(
        self, gpu_scene: GpuScene, shot: Shot, seconds: float, columns: tuple[float, float]
    ) -> bool:
        """Draws the quick picture if anything has moved, and says whether it has.

        A draft fills only the `columns` that are on show, as fractions of the width.
        """
        moment = shot.time if shot.scene.moves else None
        showing = gpu_scene, shot.camera, shot.lights_now, moment, self.draft and columns
        moved, self.meters.columns = showing != self._showing, columns
        if moved:
            self._stop()
            self._showing, self.has_picture = showing, False
            if self.draft:
                self.draft.crop(*columns)
            self.meters.draw(self.quick, gpu_scene, shot, seconds)
            self._since = monotonic()
            self._job = Job(lambda: self._finish(gpu_scene, shot))
        return moved

    def refine(self, seconds: float) -> None:
        """Works on the finished picture for about this long."""
        settled = monotonic() > self._since + _SETTLE_SECONDS
        if self._job is not None and settled and self._job.advance(seconds):
            self._job = None

    def release(self) -> None:
        self._stop()
        self.meters.invalidate()
        if self.draft:
            self.draft.release()
        super().release()

    def _finish(self, gpu_scene: GpuScene, shot: Shot) -> None:
        with self.meters.measuring(self):
            # Its first samples are better than a draft, but not than a frame with a history.
            self.complete(gpu_scene, shot, refresh_seconds=_REFRESH_SECONDS if self.draft else inf)

    def _stop(self) -> None:
        if self._job is not None:
            self._job.throw()
            self._job = None
