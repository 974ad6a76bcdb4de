"""Opens the window. Sizes and mouse positions are in real pixels on every platform."""

import os
import sys
from collections.abc import Callable
from typing import Any

import moderngl_window
import pyglet

from shadows.errors import UnavailableError
from shadows.gpu.context import newest_opengl
from shadows.gpu.passes import Size

Window = Any  # moderngl-window's pyglet window, whose class exists only once there is a display
_EVENT_SECONDS = 0.001  # between frames; the loop may take only one event at each turn


def open_window(size: Size) -> Window:
    """`size` is in points: a HiDPI screen gives more pixels."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise UnavailableError("no display for a window; `render -o picture.png` needs none")
    pyglet.options.dpi_scaling = "scaled"

    def create(version: int) -> Window:
        kind = moderngl_window.get_local_window_cls("pyglet")
        return kind(title="jfa-shadows", gl_version=divmod(version // 10, 10), size=size)

    window = newest_opengl(create)
    window.exit_key = window.fullscreen_key = None  # keys.py has all the keys

    def on_close() -> bool:
        """The loop closes the window itself, once no screenshot needs its context."""
        window.is_closing = True
        return True

    def on_deactivate() -> None:
        """The keys that are held now will be released in another window."""
        window._key_pressed_map.clear()
        window._handle_modifiers(0)

    def on_key_press(symbol: int, modifiers: int) -> bool:
        """Keeps the system's shortcuts out, as moderngl-window drops these two modifiers."""
        return bool(modifiers & (pyglet.window.key.MOD_COMMAND | pyglet.window.key.MOD_WINDOWS))

    def on_mouse_scroll(x: float, y: float, across: float, notches: float) -> bool:
        """pyglet reverses the wheel on macOS."""
        window.on_mouse_scroll(x, y, across, -notches if sys.platform == "darwin" else notches)
        return True

    window._window.push_handlers(on_close, on_deactivate, on_key_press, on_mouse_scroll)
    window.on_resize(*window._window.get_framebuffer_size())
    return window


def run_frames(window: Window, frame: Callable[[], bool]) -> None:
    """Shows frames until one returns False. Apple silicon needs pyglet's own loop for that."""
    failures: list[BaseException] = []  # Cocoa calls `tick`, and would swallow them

    def tick(seconds: float) -> None:
        try:
            if frame():
                window._window.flip()
                pyglet.clock.schedule_once(tick, _EVENT_SECONDS)
                return
        except BaseException as error:
            failures.append(error)
        pyglet.app.exit()

    pyglet.clock.schedule_once(tick, 0)
    pyglet.app.run(None)
    if failures:
        raise failures[0]


def pixels_per_point(window: Window) -> float:
    return float(window._window.scale)
