"""Automatic exposure. It meters rays and not a picture, so every technique gets the same."""

import numpy as np

from shadows.scene.geometry import Floats
from shadows.scene.model import LUMINANCE

_DIM, _BRIGHT = 0.18, 0.75  # a view between these is shown as it is
_BRIGHT_INDOORS = 0.33  # a room has no sunlit look to keep
_KEPT = 0.2  # of each stop beyond them, so that a dark place still looks dark
_POWER = 0.5  # of the mean; 1 would expose for a window, and 0 for the darkest corner
_MOST_GAIN = 256.0


def exposure_for(radiances: Floats, openness: float, painted: float) -> float:
    """For a view of things that send out this light, from a place that sees this much sky.

    The `painted` share of the view is sky and fog, in colours that were chosen as they should look.
    The more they fill, the less it is brightened, or a night would turn to day from afar.
    """
    if not radiances.any():
        return 1.0
    level = float(np.mean((radiances @ LUMINANCE) ** _POWER)) ** (1 / _POWER)
    bright = _BRIGHT_INDOORS + openness * (_BRIGHT - _BRIGHT_INDOORS)
    gain = float((min(max(level, _DIM), bright) / level) ** (1 - _KEPT))
    return min(gain, 1 / max(painted, 1 / _MOST_GAIN))
