"""The demo's main loop."""

from collections.abc import Sequence
from time import perf_counter

from shadows.gpu.context import Gpu
from shadows.render.plan import Plan
from shadows.scene.scene import Shot
from shadows.settings import Layer, layered
from shadows.viewer.captures import Captures
from shadows.viewer.controls import Controls
from shadows.viewer.gui import Gui
from shadows.viewer.keys import bindings
from shadows.viewer.overlay import draw_overlay
from shadows.viewer.panel import draw_panel
from shadows.viewer.screen import present
from shadows.viewer.session import Session
from shadows.viewer.window import open_window
from shadows.xbox import mode

_LONGEST_FLIGHT_SECONDS = 0.25  # so that a stall does not throw the camera far


def run(shot: Shot, own: Layer, layers: Sequence[Layer]) -> None:
    """Shows the shot until the window is closed. `own` are its scene's settings."""
    settings = layered([own, *layers])
    if settings.xbox.enabled:
        mode.execution(Plan(settings))  # refuses before a window opens
    window = open_window(settings.image.size)
    session = Session(Gpu(window.ctx), shot, own, layers, window.buffer_size)
    if session.gpu.is_software:
        print(f"{session.gpu.name} is a software renderer: starting at lower quality.", flush=True)
    gui, captures = Gui(window), Captures(session)
    keys = bindings(session, captures)
    controls = Controls(window, gui, session, keys)

    last = perf_counter()
    while not (window.is_closing or session.closing):
        seconds, last = perf_counter() - last, perf_counter()
        controls.fly(min(seconds, _LONGEST_FLIGHT_SECONDS))
        captures.report()
        gui.begin(seconds)
        if session.shows_panel:
            draw_panel(session, captures)
        session.update(seconds)
        draw_overlay(session, captures, keys)
        present(session, window.buffer_size, controls.pointer)
        gui.end()
        window.swap_buffers()  # and handles the events

    session.release()
    window.close()
    captures.finish()
