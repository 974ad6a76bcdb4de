"""What the flood's passes can and cannot change in the picture."""

from shadows.settings import Settings
from shadows.techniques import CLASSIC, TECHNIQUES


def reach_texels(settings: Settings) -> int:
    """How far the flood carries a seed; 0 for a technique without one."""
    return TECHNIQUES[settings.technique](settings).reach_texels


def reach_advice(settings: Settings, widest_texels: float, cascade: int | None = None) -> str:
    """`widest_texels` is the radius of the widest penumbra in view, in its own `cascade`."""
    reach = reach_texels(settings)
    if not reach:
        return f"No flood here, so passes change nothing. J switches to {CLASSIC}."
    if reach < widest_texels:
        where = "" if cascade is None else f", in cascade {cascade},"
        return f"The widest penumbrae{where} are cut off: add passes."
    coarse = TECHNIQUES[settings.technique].flood_unit_texels > 1
    hint = f" J switches to {CLASSIC}, which needs more." * coarse
    return f"The flood spans every penumbra in view, so more passes change nothing.{hint}"
