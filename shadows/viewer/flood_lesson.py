"""What a change of passes did: the pixels that it touched, and an inset of the flood spreading."""

from collections.abc import Sequence
from time import monotonic

import numpy as np

from shadows.gpu.context import Texture
from shadows.gpu.scene import GpuScene
from shadows.pipeline.composite import joined
from shadows.pipeline.renderer import Renderer
from shadows.scene.light_space import Window
from shadows.scene.scene import Shot
from shadows.settings import Settings, changed
from shadows.techniques import TECHNIQUES
from shadows.viewer.pane import Pane

TOUCHED = 0.05  # of visibility

_INSET_TEXELS, _INSET_PIXELS = 512, 256
_PASS_SECONDS = 0.35  # that the inset stays on each pass
_HOLD_SECONDS = 2.5  # that it then stays on the last
_MARK_SECONDS = 4.0


class FloodLesson:
    """It lasts a few seconds. It is made before the panes take the new steps."""

    def __init__(self, panes: Sequence[Pane], gpu_scene: GpuScene, shot: Shot) -> None:
        self.marks: Texture | None = None
        self.touched: float | None = None  # the fraction of the pixels
        self.inset: Renderer | None = None
        self.shown_pass = -1  # 0 is the seeds
        self.is_waiting = True  # for the first picture with the new steps
        for pane in panes:  # with no history, as the first frame after the change is drawn
            pane.quick.draw(gpu_scene, shot, live=True)
        self._shot, self._before = shot, [pane.quick.read_visibility() for pane in panes]
        self._subject: tuple[Settings, Window] | None = None
        self._marked = self._stepped = 0.0

    @property
    def mark_strength(self) -> float:
        """From 1, falling to 0 as the marks fade."""
        return min(max(2 - 2 * (monotonic() - self._marked) / _MARK_SECONDS, 0.0), 1.0)

    @property
    def is_over(self) -> bool:
        return not (self.is_waiting or self._subject or self.mark_strength)

    def update(
        self, panes: Sequence[Pane], gpu_scene: GpuScene, shot: Shot, position: float
    ) -> None:
        """Call it once the panes have drawn."""
        if self.is_waiting:
            self.is_waiting = False
            self._mark(panes, shot, position)
            self._subject = _inset_subject(panes)
        if (shot.camera, shot.lights) != (self._shot.camera, self._shot.lights):
            self._marked = 0.0
        if not self._subject:
            return
        settings, window = self._subject
        if self.shown_pass == len(settings.flood.steps):
            if monotonic() > self._stepped + _HOLD_SECONDS:
                self._subject = None
                self._release_inset()
        elif monotonic() > self._stepped + _PASS_SECONDS:
            self.shown_pass += 1
            settings = changed(settings, {"flood.show_pass": self.shown_pass})
            self.inset = self.inset or Renderer(gpu_scene.gpu, settings)
            self.inset.configure(settings)
            self.inset.focus = window
            self.inset.draw(gpu_scene, self._shot)
            self._stepped = monotonic()

    def release(self) -> None:
        self._release_inset()
        if self.marks:
            self.marks.release()

    def _release_inset(self) -> None:
        if self.inset:
            self.inset.release()
            self.inset = None

    def _mark(self, panes: Sequence[Pane], shot: Shot, position: float) -> None:
        if shot != self._shot or not all(pane.settings.on_screen for pane in panes):
            return
        after = [pane.quick.read_visibility() for pane in panes]
        if [each.shape for each in after] == [each.shape for each in self._before]:
            touched = np.abs(joined(after, position) - joined(self._before, position)) > TOUCHED
            self.marks = panes[0].gpu.texture((255 * touched).astype(np.uint8))
            self.touched, self._marked = float(touched.mean()), monotonic()


def _inset_subject(panes: Sequence[Pane]) -> tuple[Settings, Window] | None:
    """The finest flood on show, round the label or the widest penumbra, texel for texel."""
    flooding = [pane for pane in panes if pane.plan.technique.reach_texels]
    if not flooding:
        return None
    pane = min(flooding, key=lambda each: TECHNIQUES[each.settings.technique].flood_unit_texels)
    if not (place := pane.meters.inset_place or pane.meters.widest_place):
        return None
    if pane.plan.technique.floods_screen:
        return changed(pane.quick.settings, {"image.view": "flood"}), place
    texel = place.texel * pane.quick.settings.map_size / pane.settings.map_size
    small = {"shadow.map_size": _INSET_TEXELS, "image.size": (_INSET_PIXELS, _INSET_PIXELS)}
    shown = {"image.view": "flood", "shadow.fit": "scene", "xbox.show_tiles": False}
    return changed(pane.settings, small | shown), Window(place.x, place.y, texel)
