"""The truth: rays on the CPU, which share nothing with the maps or the G-buffer."""

from weakref import WeakValueDictionary

import numpy as np
from pydantic import Field

from shadows.bounce.paths import PathTracing
from shadows.bounce.sources import Sources
from shadows.gpu.passes import Pass
from shadows.scene.geometry import Floats
from shadows.scene.scene import Scene, Shot
from shadows.scene.tracer import check_traceable
from shadows.scene.tracing import Tracing
from shadows.settings import Options, Settings
from shadows.techniques.inputs import ABSORBED, INDIRECT, VISIBILITY
from shadows.techniques.technique import Frame, Technique

_TINT_INTERVAL = 0.1  # of the progress, between uploads of the tint
# Renderers that want the same truth at once, such as the heat map and its screenshot, share it.
_UNDER_WAY: WeakValueDictionary[object, Tracing] = WeakValueDictionary()


class RaytracedOptions(Options):
    """How long it refines."""

    section = "raytraced"
    samples: int = Field(
        ge=1,
        le=65536,
        description="Rays toward the light in a penumbra, or paths in the indirect view",
    )


class Raytraced(Technique):
    """What every other technique is judged against."""

    summary = "The truth: rays toward the light, traced by Embree."
    uses_atlas = True
    options = RaytracedOptions
    numbers = ("raytraced.samples",)
    progressive = True
    uses_maps = False
    console_lacks = "a ray tracer"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tracing: Tracing | None = None
        self._paths: PathTracing | None = None
        self._shown = 0.0  # how far the tracing was when it last reached the target
        self._tint_due = 0.0
        self.camera_passes = [Pass("rays", settings.surface_size, (VISIBILITY,))]
        self.tint_passes = [Pass("tinted rays", settings.surface_size, (ABSORBED,))]
        if settings.image.view == "indirect":
            self.indirect_passes = [Pass("paths", settings.surface_size, (INDIRECT,))]

    @classmethod
    def check(cls, scene: Scene) -> None:
        check_traceable(scene)

    def restart(self) -> None:
        self._tracing, self._paths, self._shown, self._tint_due = None, None, 0.0, 0.0

    def resolve(self, frame: Frame) -> None:
        if self.indirect_passes:
            frame.compute(self.indirect_passes[0], lambda: self._refined_paths(frame.shot))
            return
        frame.compute(self.camera_passes[0], lambda: self._refined(frame))
        tracing, is_due = self._tracing, self._shown >= min(self._tint_due, 1)
        if tracing and is_due and self._is_tinted(frame):
            frame.compute(self.tint_passes[0], lambda: np.insert(tracing.absorbed, 3, 0, axis=2))
            self._tint_due = self._shown + _TINT_INTERVAL

    def _is_tinted(self, frame: Frame) -> bool:
        return frame.shot.scene.has_glass and self._settings.shows_glass

    @property
    def progress(self) -> float:
        return self._shown

    def _refined_paths(self, shot: Shot) -> Floats:
        settings, samples = self._settings, self._settings.options(RaytracedOptions).samples
        if not self._paths:
            self._paths = PathTracing(
                shot, Sources.of(shot, settings), settings.surface_size, samples
            )
        self._paths.refine()
        self._shown = self._paths.progress
        return self._paths.indirect

    def _refined(self, frame: Frame) -> Floats:
        if not self._tracing:
            settings, samples = self._settings, self._settings.options(RaytracedOptions).samples
            size, threshold = settings.surface_size, settings.leaves.threshold
            shot, light = frame.shot, frame.light
            rays, is_tinted = len(frame.share.of(samples)), self._is_tinted(frame)
            how = (
                light,
                size,
                rays,
                threshold,
                None,
                is_tinted,
                frame.share.jitter,
                frame.share.number,
            )
            key = shot.scene, shot.camera, shot.time, how
            tracing = _UNDER_WAY.get(key) or Tracing(shot, *how)
            self._tracing = _UNDER_WAY[key] = tracing
        self._tracing.refine()
        self._shown = self._tracing.progress
        return self._tracing.visibility
