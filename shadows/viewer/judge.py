"""Refines the reference frame by frame, and holds each pane's error against it."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic

import moderngl

from shadows.gpu.context import Gpu
from shadows.lab.metrics import Truth
from shadows.lab.truth import truth_settings
from shadows.render.gpu_scene import GpuScene
from shadows.render.renderer import Renderer
from shadows.scene.scene import Shot
from shadows.settings import Settings, changed

_INTERVAL_SECONDS = 0.25  # between verdicts, which are worked out on the CPU


@dataclass(frozen=True)
class Verdict:
    """How far one pane is from the truth."""

    penumbra_error: float | None
    heat_map: moderngl.Texture


class Judge:
    """The truth behind the heat map."""

    def __init__(self, gpu: Gpu, settings: Settings) -> None:
        self.verdicts: dict[Renderer, Verdict] = {}
        self._reference = Renderer(gpu, _scoring(settings))
        self._judged: object = None
        self._due = 0.0

    @property
    def progress(self) -> float:
        return self._reference.plan.technique.progress

    def configure(self, settings: Settings) -> None:
        """A change of technique keeps the samples that the reference has gathered."""
        if (wanted := _scoring(settings)) != self._reference.settings:
            self._reference.configure(wanted)

    def update(self, stage: GpuScene, shot: Shot, panes: Sequence[Renderer | None]) -> None:
        reference = self._reference
        reference.draw(stage, shot)
        shown = [pane for pane in panes if pane and pane.plan.on_screen]
        state = shot, self.progress, [(p.settings, p.plan.technique.progress) for p in shown]
        if state == self._judged or monotonic() < self._due:
            return
        self._forget()
        truth = Truth(reference.read_visibility(), reference.read_picture()[..., 0] > 0)
        for pane in shown:
            visibility = pane.read_visibility()
            heat = truth.heat_map(visibility)[::-1].tobytes()
            texture = pane.gpu.context.texture(pane.settings.surface_size, 3, heat)
            self.verdicts[pane] = Verdict(truth.penumbra_error(visibility), texture)
        self._judged, self._due = state, monotonic() + _INTERVAL_SECONDS

    def release(self) -> None:
        self._forget()
        self._reference.release()

    def _forget(self) -> None:
        while self.verdicts:
            self.verdicts.popitem()[1].heat_map.release()


def _scoring(settings: Settings) -> Settings:
    """The reference, with the scored pixels as its picture."""
    scored = {"image.view": "scored", "image.size": settings.surface_size}
    return changed(truth_settings(settings), scored)
