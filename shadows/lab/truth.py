"""Renders the reference that a picture is judged against."""

from shadows.config import changed, defaults
from shadows.lab.metrics import Mask
from shadows.renderer import Renderer
from shadows.scene.scene import Shot
from shadows.settings import Settings
from shadows.stage import Stage


def truth_settings(settings: Settings) -> Settings:
    """The reference for the same picture. Set-ups that share a truth get equal settings."""
    kept = settings.model_dump(include={"reference", "leaves", "fog", "image", "viewer"})
    own = {
        "shadow.technique": "reference",
        "shadow.distance": settings.shadow.distance,
        "shadow.map_size": max(settings.shadow.map_size, defaults().shadow.map_size),
        "image.backend": "auto",
    }
    return changed(changed(defaults(), kept), own)


def scored_pixels(renderer: Renderer, stage: Stage, shot: Shot) -> Mask:
    """The pixels whose errors count. The renderer keeps its settings, but not its picture."""
    settings = renderer.settings
    renderer.configure(changed(settings, {"shadow.technique": "hard", "image.view": "scored"}))
    renderer.draw(stage, shot)
    scored = renderer.read_picture()[..., 0] > 0
    renderer.configure(settings)
    return scored
