"""What the flood's passes can and cannot change in the picture."""

from shadows.pipeline.quality import flood_ratio
from shadows.settings import Settings
from shadows.techniques import CLASSIC, TECHNIQUES
from shadows.viewer.pane import Pane


def reach_texels(settings: Settings) -> int:
    """How far the flood carries a seed; 0 for a technique without one."""
    return TECHNIQUES[settings.technique](settings).reach_texels


def reach_advice(settings: Settings, widest_texels: float, cascade: int | None = None) -> str:
    """`widest_texels` is the radius of the widest penumbra in view, in its own `cascade`."""
    technique = TECHNIQUES[settings.technique](settings)
    if not technique.reach_texels:
        return f"No flood here, so passes change nothing. J switches to {CLASSIC}."
    if technique.reach_texels >= widest_texels:
        return "The flood spans every penumbra in view, so more passes change nothing."
    if technique.searches_beyond:
        return "A search finds the penumbrae that are wider than the flood, so none is cut off."
    where = "" if cascade is None else f", in cascade {cascade},"
    return f"The widest penumbrae{where} are cut off: add passes."


def widest_penumbra(pane: Pane) -> float | None:
    """In texels of the pane's full map; None until the camera's picture has been measured."""
    meters = pane.meters
    if not (meters.measured and meters.widest_place):
        return None
    return meters.widest_texels / flood_ratio(pane.settings, meters.measured.settings)


def pane_advice(pane: Pane) -> str:
    """The advice for what the pane shows now, or nothing if that is not known."""
    widest = widest_penumbra(pane)
    if widest is None and pane.plan.technique.reach_texels:
        return ""
    return reach_advice(pane.settings, widest or 0.0, pane.meters.widest_cascade)
