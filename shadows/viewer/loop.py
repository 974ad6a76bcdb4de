"""The demo's main loop."""

from collections.abc import Generator, Sequence
from contextlib import closing
from time import perf_counter, sleep

from shadows.formats.request import Request
from shadows.gpu.context import Gpu
from shadows.pipeline.composite import sides
from shadows.pipeline.lighting import Lighting
from shadows.pipeline.plan import Plan
from shadows.pipeline.quality import drawable_size
from shadows.scene.scene import Shot
from shadows.settings import Overrides, layered
from shadows.techniques import CLASSIC
from shadows.viewer.captures import Captures
from shadows.viewer.controls import Controls
from shadows.viewer.gui import Gui
from shadows.viewer.keys import bindings
from shadows.viewer.live import Live
from shadows.viewer.overlay import draw_loading, draw_overlay
from shadows.viewer.panel import draw_panel
from shadows.viewer.screen import present
from shadows.viewer.session import Session
from shadows.viewer.tour import Tour
from shadows.viewer.window import Window, open_window, run_frames

# The demo with no scene named: the default technique beside that of 2007, which is short of passes.
OPENING = {"split.enabled": True, "split.right": f"{CLASSIC}:float:4"}

_LONGEST_FLIGHT_SECONDS = 0.25  # so that a stall does not throw the camera far
_IDLE_SECONDS = 0.02
_LOADING_FRAMES = 4  # the window has appeared by then, and the words have found their size


def run(
    shot: Shot, own: Overrides, layers: Sequence[Overrides], request: Request | None = None
) -> None:
    """Shows the shot until the window is closed. `own` are the settings that came with it."""
    settings = layered([own, *layers])
    for side in sides(drawable_size(settings)):  # refuses before a window opens
        Plan(side, Lighting.of(shot, side)).check_profile()
    window = open_window(settings.image.size)
    with closing(_frames(window, shot, own, layers, request)) as frames:
        run_frames(window, lambda: next(frames, False))
    window.close()


def _frames(
    window: Window, shot: Shot, own: Overrides, layers: Sequence[Overrides], request: Request | None
) -> Generator[bool, None, None]:
    """Yields whenever a frame is ready to be shown."""
    gui = Gui(window)
    for _ in range(_LOADING_FRAMES):
        window.ctx.screen.clear(0.16, 0.18, 0.22)
        gui.begin(_IDLE_SECONDS)
        draw_loading(shot.scene.name)
        gui.end()
        sleep(_IDLE_SECONDS)
        yield True

    session = Session(Gpu(window.ctx), shot, own, layers, window.buffer_size, request)
    session.shows_panel = not session.rival  # it would cover half of one side
    if session.gpu.is_software:
        name = session.gpu.name
        print(f"{name} is a software renderer: lower quality while things move.", flush=True)
    captures, tour = Captures(session), Tour(session)
    keys = bindings(session, captures, tour)
    controls = Controls(window, gui, session, keys)
    live, last = Live(session), perf_counter()
    try:
        while not (window.is_closing or session.closing):
            seconds, last = perf_counter() - last, perf_counter()
            controls.fly(min(seconds, _LONGEST_FLIGHT_SECONDS))
            captures.report()
            live.update()
            if window.visible and min(window.buffer_size):
                gui.begin(seconds)
                if session.shows_panel:
                    draw_panel(session, captures)
                if not session.update(seconds) and not captures.busy:
                    sleep(_IDLE_SECONDS)
                draw_overlay(session, captures, keys, tour, gui)
                present(session, window.buffer_size, controls.pointer)
                gui.end()
            else:  # minimised
                sleep(_IDLE_SECONDS)
            yield True
    finally:
        captures.abandon_comparisons()
        live.release()
    captures.finish()
    session.release()
