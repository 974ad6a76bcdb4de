"""Refines the truth while nothing moves, and holds each pane's error against it."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic

from shadows.gpu.context import Gpu, Texture
from shadows.gpu.jobs import Job
from shadows.gpu.scene import GpuScene
from shadows.lab.metrics import Truth
from shadows.pipeline.renderer import Renderer
from shadows.pipeline.truth import scoring_settings, weights_of
from shadows.scene.scene import Shot
from shadows.settings import Settings

_INTERVAL_SECONDS = 1.0  # between verdicts, which are worked out on the CPU


@dataclass(frozen=True)
class Verdict:
    """How far one pane is from the truth."""

    penumbra_error: float | None
    heat_map: Texture


class Judge:
    """The truth behind the heat map."""

    def __init__(self, gpu: Gpu, settings: Settings) -> None:
        self.verdicts: dict[Renderer, Verdict] = {}
        self._truth = Renderer(gpu, scoring_settings(settings))
        self._job: Job | None = None
        self._subject: object = None
        self._judged: object = None
        self._due = 0.0

    @property
    def progress(self) -> float:
        return self._truth.progress if self._truth.has_picture else 0.0

    @property
    def is_finished(self) -> bool:
        return bool(self._judged) and self._job is None

    def configure(self, settings: Settings) -> None:
        """A change of technique keeps what the truth has gathered."""
        if (wanted := scoring_settings(settings)) != self._truth.settings:
            self._stop()
            self._truth.configure(wanted)

    def update(
        self, gpu_scene: GpuScene, shot: Shot, panes: Sequence[Renderer], seconds: float
    ) -> None:
        """Refines for about this long. The panes hold finished pictures of the shot."""
        truth = self._truth
        if (gpu_scene, shot) != self._subject:
            self._stop()
            self._subject, self._job = (
                (gpu_scene, shot),
                Job(lambda: truth.complete(gpu_scene, shot)),
            )
        if self._job is not None and self._job.advance(seconds):
            self._job, self._due = None, 0.0
        shown = [pane for pane in panes if pane.settings.on_screen]
        state = self.progress, [pane.plan for pane in shown]
        if not self.progress or state == self._judged or (self._judged and monotonic() < self._due):
            return
        self.forget()
        known = Truth(truth.read_visibility(), weights_of(truth.read_picture()))
        for pane in shown:
            visibility = pane.read_visibility()
            texture = pane.gpu.texture(known.heat_map(visibility))
            self.verdicts[pane] = Verdict(known.penumbra_error(visibility), texture)
        self._judged, self._due = state, monotonic() + _INTERVAL_SECONDS

    def forget(self) -> None:
        """Drops the verdicts, as the panes have changed."""
        self._judged = None
        while self.verdicts:
            self.verdicts.popitem()[1].heat_map.release()

    def release(self) -> None:
        self._stop()
        self._truth.release()

    def _stop(self) -> None:
        self.forget()
        if self._job is not None:
            self._job.throw()
        self._job = self._subject = None
        self._truth.has_picture = False
