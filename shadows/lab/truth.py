"""Finds the pixels on which a picture is judged."""

from shadows.lab.metrics import Mask
from shadows.render.gpu_scene import GpuScene
from shadows.render.renderer import Renderer
from shadows.render.truth import truth_settings
from shadows.scene.scene import Shot
from shadows.settings import changed

__all__ = ["scored_pixels", "truth_settings"]


def scored_pixels(renderer: Renderer, stage: GpuScene, shot: Shot) -> Mask:
    """The pixels whose errors count. The renderer keeps its settings, but not its picture."""
    settings = renderer.settings
    renderer.configure(changed(settings, {"shadow.technique": "hard", "image.view": "scored"}))
    renderer.draw(stage, shot)
    scored = renderer.read_picture()[..., 0] > 0
    renderer.configure(settings)
    return scored
