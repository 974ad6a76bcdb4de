"""The settings of a finished picture, and of the draft that stands in while things move."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import truediv

from shadows.gpu.passes import Size
from shadows.pipeline.composite import sides
from shadows.pipeline.plan import Plan
from shadows.settings import EFFECTS, Changes, Overrides, Settings, changed, layered
from shadows.techniques import DEFAULT, TECHNIQUES
from shadows.techniques.jfa_sweep import SweepOptions

_IN_A_DRAFT = "emission", "lamps", "bounce"  # without which it would be another picture
WITHOUT_EFFECTS = {f"look.{name}": False for name in EFFECTS if name not in _IN_A_DRAFT}

_CONSOLE_SIZE = 1280, 720


def sized(layers: Sequence[Overrides], window_size: Size) -> Settings:
    settings = layered(layers)
    size = [max(round(side * settings.viewer.scale), 1) for side in window_size]
    return drawable_size(changed(settings, {"image.size": size}))


def drawable_size(settings: Settings) -> Settings:
    """A window that is too large for the console gets its 1280×720, scaled up as it did."""
    if not any(side.xbox.enabled and Plan(side).over_budget for side in sides(settings)):
        return settings
    scale = min(1, *map(truediv, _CONSOLE_SIZE, settings.image.size))
    return changed(
        settings, {"image.size": [max(round(scale * n), 1) for n in settings.image.size]}
    )


def lowered(layers: Sequence[Overrides], window_size: Size) -> Settings:
    """`viewer.software` takes the place of the defaults, but not of what anyone has set."""
    full = layered(layers)
    low = full.viewer.software
    keys = {
        "viewer.scale": low.scale,
        "shadow.map_size": low.map_size,
        "shadow.cascades": low.cascades,
        **draft_budget(full),
        **WITHOUT_EFFECTS,
    }
    return sized([(keys, "viewer.software"), *layers], window_size)


def draft_budget(full: Settings) -> Changes:
    """A draft's maps are small already. It keeps its layers, or shadows would jump as it ends."""
    preset, layers = full.viewer.software.preset, full.options(SweepOptions).budget.layers
    return {"sweep": {"preset": preset, preset: {"layers": layers, "map_scale": 1}}}


def flood_ratio(full: Settings, low: Settings) -> float:
    """The lower flood's size over the full one's."""
    if TECHNIQUES[full.technique].floods_screen:
        return low.image.size[0] / full.image.size[0]
    return low.map_size / full.map_size


def draft_of(full: Settings, low: Settings) -> Settings | None:
    """One side's draft, whose flood reaches as many metres as the full one's; None if needless."""
    if (ratio := flood_ratio(full, low)) != 1:
        shown = full.flood.show_pass if full.image.view == "flood" else -1
        steps = scaled_steps(full.flood.steps[:shown] if shown > 0 else full.flood.steps, ratio)
        low = changed(low, {"flood.steps": steps, "flood.show_pass": 0 if shown == 0 else -1})
    kind = TECHNIQUES[low.technique]
    if kind.flood_unit_texels == 1 and not kind.floods_screen:  # its cut-off follows the cascades
        low = changed(low, {"shadow.cascades": full.shadow.cascades})
    if kind.progressive:
        low = changed(low, {"shadow.technique": DEFAULT})
    return None if low == full else low


def scaled_steps(steps: Sequence[int], ratio: float) -> tuple[int, ...]:
    """Steps whose sum is `ratio` times as much. Those that come to nothing are left out."""
    sums = [round(total * ratio) for total in accumulate(reversed(steps), initial=0)]
    return tuple(b - a for a, b in pairwise(sums) if b > a)[::-1] or (1,)
