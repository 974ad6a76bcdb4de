"""Automatic exposure. It meters rays and not a picture, so every technique gets the same."""

import numpy as np

from shadows.scene.geometry import Floats
from shadows.scene.model import LUMINANCE

_DIM, _BRIGHT = 0.18, 0.75  # a view between these is shown as it is
_BRIGHT_INDOORS = 0.33  # a room has no sunlit look to keep
_KEPT = 0.2  # of each stop beyond them, so that a dark place still looks dark
_POWER = 0.5  # of the mean; 1 would expose for a window, and 0 for the darkest corner
_MOST_GAIN = 256.0
_BURNT = 1.2  # the tone curve leaves little detail above this
_SKY_WEIGHT = 0.1  # among the highlights, so that a thing before a wide sky keeps its own


def exposure_for(things: Floats, sky: Floats, openness: float, painted: float) -> float:
    """For the radiances of a view's things and its sky, from a place that sees this much sky.

    The `painted` share of the view is sky and fog, in colours that were chosen as they should look.
    The more they fill, the less it is brightened, or a night would turn to day from afar.
    """
    levels = np.vstack([things, sky]) @ LUMINANCE
    if not levels.any():
        return 1.0
    level = float(np.mean(levels**_POWER)) ** (1 / _POWER)
    bright = _BRIGHT_INDOORS + openness * (_BRIGHT - _BRIGHT_INDOORS)
    gain = float((min(max(level, _DIM), bright) / level) ** (1 - _KEPT))
    weights = np.repeat([1, _SKY_WEIGHT], [len(things), len(sky)])
    return min(
        gain, 1 / max(painted, _highlights(levels, weights, openness) / _BURNT, 1 / _MOST_GAIN)
    )


def _highlights(levels: Floats, weights: Floats, openness: float) -> float:
    """The level of the brightest part that must not burn out. It is a mean, so it never jumps.

    Outdoors a tenth of the view may, for lamps and their hot spots. Indoors half may, for windows.
    """
    top = 0.5 + 0.4 * openness
    shares = np.linspace(top - 0.15, top, 64)
    return float(np.quantile(levels, shares, weights=weights, method="inverted_cdf").mean())
