"""Renders the reference that a picture is judged against."""

from shadows.lab.metrics import Mask
from shadows.render.gpu_scene import GpuScene
from shadows.render.renderer import Renderer
from shadows.scene.scene import Shot
from shadows.settings import Settings, changed, defaults
from shadows.techniques import TRUTH


def truth_settings(settings: Settings) -> Settings:
    """The reference for the same picture. Set-ups that share a truth get equal settings."""
    kept = settings.model_dump(include={"reference", "leaves", "fog", "image", "viewer"})
    own = {
        "shadow.technique": TRUTH,
        "shadow.distance": settings.shadow.distance,
        "shadow.map_size": max(settings.shadow.map_size, defaults().shadow.map_size),
        "image.backend": "auto",
    }
    return changed(changed(defaults(), kept), own)


def scored_pixels(renderer: Renderer, stage: GpuScene, shot: Shot) -> Mask:
    """The pixels whose errors count. The renderer keeps its settings, but not its picture."""
    settings = renderer.settings
    renderer.configure(changed(settings, {"shadow.technique": "hard", "image.view": "scored"}))
    renderer.draw(stage, shot)
    scored = renderer.read_picture()[..., 0] > 0
    renderer.configure(settings)
    return scored
