"""Real-time jump-flood soft shadows, beside PCSS and ray-traced truth.

>>> import shadows
>>> shadows.render("contact", view="visibility", size=(640, 360)).shape
(360, 640)
"""

from shadows import released
from shadows.errors import InputError, ShadowsError, UnavailableError
from shadows.render.offline import render

released.install()

__all__ = ["InputError", "ShadowsError", "UnavailableError", "render"]
