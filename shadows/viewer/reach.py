"""What the flood's passes can and cannot change in the picture."""

from shadows.pipeline.quality import flood_ratio
from shadows.techniques import CLASSIC
from shadows.viewer.pane import Pane


def widest_penumbra(pane: Pane) -> float | None:
    """In texels of the pane's full map; None until the camera's picture has been measured."""
    meters = pane.meters
    if not (meters.measured and meters.widest_place):
        return None
    return meters.widest_texels / flood_ratio(pane.settings, meters.measured.settings)


def pane_advice(pane: Pane) -> str:
    """The advice for what the pane shows now, or nothing if that is not known."""
    technique, where = pane.plan.technique, pane.meters.widest_where
    if not technique.reach_texels:
        return f"No flood here, so passes change nothing. J switches to {CLASSIC}."
    if (widest := widest_penumbra(pane)) is None:
        return ""
    if technique.reach_texels >= widest:
        return "The flood spans every penumbra in view, so more passes change nothing."
    if technique.searches_beyond:
        return "A search finds the penumbrae that are wider than the flood, so none is cut off."
    aside = f",{where}," if where else ""
    return f"The widest penumbrae{aside} are cut off: add passes."
