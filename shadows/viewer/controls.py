"""Hands the window's events to the panel or, if it does not want them, to the session."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from imgui_bundle import imgui

from shadows.viewer import lights
from shadows.viewer.boom import Boom
from shadows.viewer.gui import Gui
from shadows.viewer.keys import Binding
from shadows.viewer.session import Session
from shadows.viewer.window import Window

MOUSE_HELP = (
    ("Click", "inspect that pixel"),
    ("Drag", "orbit; on the divider, move the split"),
    ("Shift drag", "pan; the middle button too"),
    ("Drag a marker", "pick that light, and move it"),
    ("Right drag", "swing the picked light round"),
    ("Ctrl drag", "look round"),
    ("Wheel", "zoom"),
    ("W A S D, Q E", "fly"),
    ("Drop a file", "open a model, scene, capture or sky"),
)

_DEGREES_PER_HEIGHT = 180.0  # of a drag across the window
_ZOOM_PER_NOTCH = 0.88
_FLIGHT_PER_SECOND = 0.5  # of the distance to the camera's target
_CLICK_PIXELS = 3  # the pointer may slip so far before a click becomes a drag
_DIVIDER_GRIP = 0.012  # of the window's width


def _is_shortcut(modifiers: Any) -> bool:
    """Ctrl+R is not R. With both down it is AltGr, which some keyboards need for [ and ]."""
    return bool(modifiers.ctrl != modifiers.alt)


class Controls:
    """The mouse and the keyboard."""

    def __init__(
        self, window: Window, gui: Gui, session: Session, bindings: Sequence[Binding]
    ) -> None:
        # moderngl-window's own names lack the keypad, and give [ and ] the codes of the braces.
        from pyglet.window import key as key_codes  # importing it needs a display

        self.pointer = window.width / 2, window.height / 2  # pixels from the top left
        self._window, self._gui, self._session = window, gui, session
        self._keys = {
            getattr(key_codes, name): (binding, way)
            for binding in bindings
            for name, way in binding.ways.items()
        }
        self._dragging, self._is_click = "", False
        self._boom_in = lru_cache(1)(Boom)
        window.key_event_func = self._on_key
        window.unicode_char_entered_func = gui.io.add_input_characters_utf8
        window.mouse_position_event_func = self._on_move
        window.mouse_drag_event_func = self._on_drag
        window.mouse_press_event_func = self._on_press
        window.mouse_release_event_func = self._on_release
        window.mouse_scroll_event_func = self._on_scroll
        window.files_dropped_event_func = self._on_drop
        window.resize_func = lambda width, height: session.resize((width, height))

    def fly(self, seconds: float) -> None:
        def held(name: str) -> bool:
            return bool(self._window.is_key_pressed(getattr(self._window.keys, name)))

        axes = [held(forth) - held(back) for forth, back in ("DA", "EQ", "WS")]
        typing = self._gui.io.want_text_input or _is_shortcut(self._window.modifiers)
        if any(axes) and (self._dragging or not typing):
            camera = self._session.shot.camera
            metres = _FLIGHT_PER_SECOND * camera.distance * seconds
            self._session.adjust(camera=camera.moved(*(axis * metres for axis in axes)))

    def _on_key(self, key: int, action: object, modifiers: Any) -> None:
        io, pressed = self._gui.io, action == self._window.keys.ACTION_PRESS
        if io.want_text_input or not pressed:
            io.add_key_event(imgui.Key.mod_shift, modifiers.shift)
            self._gui.key_event(key, action, modifiers)  # type: ignore[no-untyped-call]
        elif key in self._keys and not _is_shortcut(modifiers):
            binding, way = self._keys[key]
            # On many keyboards Shift is needed to type + at all, so it reverses only letters.
            binding.act(-way if modifiers.shift and len(binding.ways) == 1 else way)

    def _on_move(self, x: float, y: float, dx: float = 0, dy: float = 0) -> None:
        self.pointer = x, y
        self._gui.io.add_mouse_pos_event(x, y)

    def _on_press(self, x: float, y: float, button: int) -> None:
        window, session = self._window, self._session
        self._on_move(x, y)
        self._gui.io.add_mouse_button_event(button - 1, True)
        marker = lights.marker_at(session, (x / window.height, y / window.height))
        if self._gui.covers(x, y):
            self._dragging = ""
        elif session.shows_markers and marker is not None and button == window.mouse.left:
            lights.pick(session, marker)
            self._dragging = "marker"
        elif button == window.mouse.right:
            self._dragging = "light"
        elif button == window.mouse.middle or window.modifiers.shift:
            self._dragging = "pan"
        elif session.rival and abs(x / window.width - session.split) < _DIVIDER_GRIP:
            self._dragging = "split"
        else:
            self._dragging = "look" if window.modifiers.ctrl else "orbit"
        self._is_click = self._dragging == "orbit"

    def _on_release(self, x: float, y: float, button: int) -> None:
        self._gui.io.add_mouse_button_event(button - 1, False)
        width, height = self._window.width, self._window.height
        if self._is_click and 0 <= x < width and 0 < y <= height:  # its top row is 1
            self._click((x + 0.5) / width, (y - 0.5) / height)
        self._dragging, self._is_click = "", False

    def _click(self, across: float, down: float) -> None:
        if all(pane.settings.on_screen for pane in self._session.panes):
            self._session.inspect((across, down))
        else:
            self._session.say("This is the light's view. Click in the camera's to inspect a pixel.")

    def _on_drag(self, x: float, y: float, dx: float, dy: float) -> None:
        window, session = self._window, self._session
        self._is_click &= math.dist((x, y), self.pointer) <= _CLICK_PIXELS
        if self._is_click:
            return
        right, down = (x - self.pointer[0]) / window.height, (y - self.pointer[1]) / window.height
        self._on_move(x, y)
        camera, yaw, pitch = (
            session.shot.camera,
            right * _DEGREES_PER_HEIGHT,
            down * _DEGREES_PER_HEIGHT,
        )
        match self._dragging:
            case "orbit":
                boom = self._boom_in(session.shot.scene)
                session.adjust(camera=boom.orbited(camera, -yaw, pitch))
            case "look":
                session.adjust(camera=camera.turned(-yaw / 3, -pitch / 3))
            case "pan":  # so that the target stays under the pointer
                metres = 2 * float(camera.half_extent(1.0)[1]) * camera.distance
                session.adjust(camera=camera.moved(-right * metres, down * metres, 0))
            case "light":
                lights.replace_picked(session, lights.picked(session).orbited(yaw, -pitch / 2))
            case "marker":
                lights.drag(session, right, down)
            case "split":
                session.split = min(max(x / window.width, 0.0), 1.0)

    def _on_scroll(self, across: float, notches: float) -> None:
        self._gui.io.add_mouse_wheel_event(across, notches)
        if not self._gui.covers(*self.pointer):
            self._session.adjust(camera=self._session.shot.camera.zoomed(_ZOOM_PER_NOTCH**notches))

    def _on_drop(self, x: float, y: float, paths: Sequence[str | Path]) -> None:
        if paths:
            self._session.open(paths[0])
