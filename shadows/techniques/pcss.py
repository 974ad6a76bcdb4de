"""Percentage-closer soft shadows (Fernando, 2005)."""

from shadows.settings import Settings
from shadows.techniques.technique import Technique, visibility_passes


class Pcss(Technique):
    summary = "Searches for blockers, then filters as widely as their mean depth asks."

    def __init__(self, settings: Settings) -> None:
        uniforms = settings.pcss.model_dump()
        self.camera_passes = visibility_passes(
            settings, "techniques/pcss.glsl", uniforms, sampled=True
        )
