"""Percentage-closer filtering (Reeves, Salesin and Cook, 1987)."""

from shadows.settings import Settings
from shadows.techniques.technique import Technique, visibility_passes


class Pcf(Technique):
    summary = "Depth tests over a disc of fixed size: equally soft everywhere."

    def __init__(self, settings: Settings) -> None:
        uniforms = settings.pcf.model_dump()
        self.camera_passes = visibility_passes(
            settings, "techniques/pcf.glsl", uniforms, sampled=True
        )
