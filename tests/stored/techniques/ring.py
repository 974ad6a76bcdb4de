from shadows.settings import Settings
from shadows.techniques.technique import Technique, visibility_passes


class Ring(Technique):
    """The least that shows how a technique is made."""

    summary = "Depth tests round a circle."

    def __init__(self, settings: Settings) -> None:
        self.camera_passes = visibility_passes(settings, "techniques/ring.glsl", {"taps": 12})
