"""The plain shadow map."""

from shadows.settings import Settings
from shadows.techniques.technique import Technique, visibility_passes


class Hard(Technique):
    """What the others start from, and the least that a shadow can cost."""

    summary = "One depth test: no penumbra at all."
    uses_atlas = True
    hardens = False

    def __init__(self, settings: Settings) -> None:
        self.camera_passes = visibility_passes(settings, "techniques/hard.glsl")
