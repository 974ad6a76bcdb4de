"""The truth that a picture is judged against, and the heat map of the difference."""

import numpy as np
from numpy.typing import NDArray

from shadows.scene.model import Pixels
from shadows.settings import Settings, changed, defaults
from shadows.techniques import RAY_TRACER, TECHNIQUES

Fractions = NDArray[np.float32]
Weights = NDArray[np.float32 | np.bool_]  # how much each pixel's error counts, up to 1

HEAT_RANGE = 0.25  # the error at which a heat map's colours end
_HEAT_STOPS = (-1.0, -0.3, 0.0, 0.3, 1.0)
_HEAT_COLORS = np.array(
    [(170, 235, 255), (30, 100, 220), (0, 0, 0), (210, 70, 20), (255, 235, 130)]
)


def truth_settings(settings: Settings) -> Settings:
    """The truth for the same picture. Set-ups that share a truth get equal settings."""
    tables = (kind.options for kind in TECHNIQUES.values() if kind.progressive)
    sections = {
        "leaves",
        "fog",
        "look",
        "image",
        "lab",
        "viewer",
        *(t.section for t in tables if t),
    }
    truth = RAY_TRACER if settings.image.view == "indirect" else settings.lab.truth
    own = {"shadow.technique": truth, "image.backend": "auto", "image.heat_map": False}
    if TECHNIQUES[truth].uses_maps:
        own["shadow.map_size"] = max(settings.shadow.map_size, defaults().shadow.map_size)
        own["shadow.distance"] = settings.shadow.distance
    return changed(changed(defaults(), settings.model_dump(include=sections)), own)


def scoring_settings(settings: Settings) -> Settings:
    """The truth at the size of the G-buffer, with the scored pixels as its picture."""
    scored = {"image.view": "scored", "image.size": settings.surface_size}
    return changed(truth_settings(settings), scored)


def weights_of(scored_view: Pixels) -> Fractions:
    return (scored_view[..., 0] / 255).astype(np.float32)


def heat_map(visibility: Fractions, truth: Fractions, scored: Weights) -> Pixels:
    """Orange where too light and blue where too dark, over a dim copy of the truth."""
    errors = np.where(scored, visibility - truth, 0) / HEAT_RANGE
    heat = np.stack([np.interp(errors, _HEAT_STOPS, each) for each in _HEAT_COLORS.T], axis=-1)
    backdrop = np.where(scored, 20 + 24 * truth, 10)
    pixels: Pixels = np.maximum(heat, backdrop[..., None]).astype(np.uint8)
    return pixels
