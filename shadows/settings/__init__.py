"""The settings, their layers and their validation. Techniques bring their own options."""

from shadows.settings.catalog import CATALOG, Options
from shadows.settings.overrides import Changes, Overrides, changed, defaults, flatten, layered
from shadows.settings.tables import (
    BACKENDS,
    EFFECTS,
    EXACT_VIEWS,
    FITS,
    FLOOD_VIEWS,
    LAYER_VIEWS,
    LIT_VIEWS,
    MAX_CASCADES,
    MAX_PASSES,
    PRESETS,
    RULES,
    SCREEN_VIEWS,
    VIEWS,
    Preset,
    Settings,
    Taps,
    schedule,
)
