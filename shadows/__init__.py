"""Real-time jump-flood soft shadows, beside PCSS and ray-traced truth.

>>> import shadows
>>> shadows.render("contact", view="visibility", size=(640, 360)).shape
(360, 640)
"""

# ruff: noqa: E402
from shadows import interrupts

interrupts.leave_at_once_while_importing()

from shadows.errors import InputError, ShadowsError, UnavailableError
from shadows.scene.camera import Camera
from shadows.scene.light import Point, Rect, Spot, Sun
from shadows.studio import Picture, Studio, render

__version__ = "0.3.0"

__all__ = [
    "Camera",
    "InputError",
    "Picture",
    "Point",
    "Rect",
    "ShadowsError",
    "Spot",
    "Studio",
    "Sun",
    "UnavailableError",
    "render",
]
