"""Real-time jump-flood soft shadows, beside PCSS and ray-traced truth.

>>> import shadows
>>> shadows.render("contact", view="visibility", size=(640, 360)).shape
(360, 640)
"""

# ruff: noqa: E402
from typing import TYPE_CHECKING

from shadows import interrupts

interrupts.leave_at_once_while_importing()

from shadows import techniques  # noqa: F401  (they add their tables to the settings)
from shadows.errors import InputError, ShadowsError, UnavailableError
from shadows.scene.camera import Camera
from shadows.scene.light import Point, Rect, Spot, Sun

if TYPE_CHECKING:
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


def __getattr__(name: str) -> object:
    """The Studio is imported when it is first asked for, as the commands do without it."""
    if name not in __all__:
        raise AttributeError(f"module 'shadows' has no attribute {name!r}")
    from shadows import studio

    return getattr(studio, name)
