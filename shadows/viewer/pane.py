"""One side of the window: quick while things move, and at full quality once they are still."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from itertools import zip_longest
from math import inf
from time import monotonic

from shadows.errors import ShadowsError
from shadows.gpu.context import Gpu
from shadows.gpu.jobs import Job
from shadows.gpu.scene import GpuScene
from shadows.gpu.targets import Pool
from shadows.pipeline.composite import Pointer
from shadows.pipeline.renderer import Renderer
from shadows.scene.camera import WHOLE
from shadows.scene.scene import Shot, quietly
from shadows.settings import Settings
from shadows.viewer.meters import Meters

_SETTLE_SECONDS = 0.2  # of stillness, before the finished picture is begun
_REFRESH_SECONDS = 1.5  # between the pictures of a technique that is still refining


class Sides:
    """What the panes have in common. They finish together, so a sample's G-buffer serves both."""

    def __init__(self) -> None:
        self.pool: Pool = {}
        self.panes: list[Pane] = []  # the whole picture, or the left side and the right
        self.tick = 0  # counts the window's frames
        self._job: Job | None = None
        self.moved_at = 0.0  # when the last quick picture was done

    def refine(
        self, panes: Sequence["Pane"], gpu_scene: GpuScene, shot: Shot, seconds: float
    ) -> None:
        """Works on their finished pictures for about this long."""
        if monotonic() > self.moved_at + _SETTLE_SECONDS:
            if self._job is None:
                self._job = Job(lambda: self._finish(panes, gpu_scene, shot))
            if self._job.advance(seconds):
                self._job = None

    def stop(self) -> None:
        """Call it before a pane draws anything else."""
        if self._job is not None:
            self._job.throw()
            self._job = None

    def _finish(self, panes: Sequence["Pane"], gpu_scene: GpuScene, shot: Shot) -> None:
        with ExitStack() as held:
            each = [held.enter_context(closing(pane.finishing(gpu_scene, shot))) for pane in panes]
            for _ in zip_longest(*each):
                pass


class Pane(Renderer):
    """A renderer at full quality, with a `draft` to stand in for it if it is slow."""

    def __init__(self, gpu: Gpu, settings: Settings, sides: Sides) -> None:
        self.draft: Renderer | None = None
        self.meters, self._sides = Meters(), sides
        self.is_finished = False
        self._showing: object = None  # all that the quick picture depends on
        super().__init__(gpu, settings, moving=True, pool=sides.pool)

    @property
    def quick(self) -> Renderer:
        return self.draft or self

    @property
    def shown(self) -> Renderer:
        """No side shows its finished picture beside another's draft."""
        return self if all(pane.has_picture for pane in self._sides.panes) else self.quick

    @property
    def time_in_words(self) -> str:
        if not (plan := self.meters.measured):
            return ""
        return f"shadows {plan.total_ms(self.meters.pass_ms):.1f} ms" + " (draft)" * (
            plan is not self.plan
        )

    def cut_off_in(self, shot: Shot) -> Pointer | None:
        text = f"The cut-off: {len(self.settings.flood.steps)} passes carry a seed no further"
        return Pointer(spot, text) if (spot := self.meters.cut_off_in(shot)) else None

    @property
    def is_drawn(self) -> bool:
        """Whether `quick` holds a picture of its present settings."""
        return self._showing is not None

    def holds(self, shot: Shot, columns: tuple[float, float]) -> bool:
        """Whether its finished picture is of this shot, and spans these columns."""
        is_done = self.is_finished and self.has_picture and self.frame.shot == shot
        return is_done and self.columns in (columns, WHOLE)

    def set_up(self, settings: Settings, draft: Settings | None) -> None:
        """If either is refused, the caller sets the last good ones again."""
        if (settings, draft) == (self.settings, self.draft and self.draft.settings):
            return
        self._sides.stop()
        self._showing, self.is_finished = None, False
        self.moving = draft is None
        self.configure(settings)
        if self.draft and not draft:
            self.draft.release()
            self.draft = None
        elif draft:
            self.draft = self.draft or Renderer(self.gpu, draft, True, self._sides.pool)
            self.draft.configure(draft)
            self.draft.tile_fraction = self.tile_fraction  # a small picture would fit in one tile
        self.meters.invalidate()

    def show(
        self,
        gpu_scene: GpuScene,
        shot: Shot,
        seconds: float,
        columns: tuple[float, float],
        is_cropped: bool,
    ) -> bool:
        """Draws the quick picture if anything has moved, and says whether it has.

        The `columns` are on show, as fractions of the width.
        """
        drawn = columns if is_cropped else WHOLE
        showing = gpu_scene, shot.moment, drawn
        moved, self.meters.columns = showing != self._showing, columns
        if moved:
            self._sides.stop()
            self._showing, self.has_picture, self.is_finished = showing, False, False
            self.columns = self.quick.columns = drawn
            self.meters.draw(self.quick, gpu_scene, shot, seconds, self._sides.tick)
            self._sides.moved_at = monotonic()
        return moved

    def finishing(self, gpu_scene: GpuScene, shot: Shot) -> Generator[None, None, None]:
        # Its first samples are better than a draft, but not than a frame with a history.
        refresh_seconds = _REFRESH_SECONDS if self.draft else inf
        try:
            with self.meters.measuring(self):
                yield from self.samples(gpu_scene, shot, quietly, refresh_seconds)
        except ShadowsError:
            self.is_finished = True  # it is not tried again
            raise
        self.is_finished = True

    def release(self) -> None:
        self._sides.stop()
        self.meters.invalidate()
        if self.draft:
            self.draft.release()
        super().release()
