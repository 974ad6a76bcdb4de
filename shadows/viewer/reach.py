"""What the flood's passes can and cannot change in the picture."""

from shadows.settings import Settings
from shadows.techniques import TECHNIQUES


def reach_texels(settings: Settings) -> int:
    """How far the flood carries a seed; 0 for a technique without one."""
    if settings.technique == "jfa-sweep" and not settings.sweep.flood:
        return 0
    return TECHNIQUES[settings.technique].flood_unit_texels * sum(settings.flood.steps)


def reach_advice(settings: Settings, widest_texels: float) -> str:
    reach = reach_texels(settings)
    if not reach:
        return "No flood here, so passes change nothing. J switches to jfa."
    if reach < widest_texels:
        return "The widest penumbrae are cut off: add passes."
    hint = " J switches to jfa, which needs more." * (settings.technique == "jfa-sweep")
    return f"The flood spans every penumbra in view, so more passes change nothing.{hint}"
