"""What is written over the picture: messages, the panes' names and the key help."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from imgui_bundle import imgui

from shadows.lab.setups import describe
from shadows.render.renderer import Renderer
from shadows.viewer.captures import Captures
from shadows.viewer.controls import MOUSE_HELP
from shadows.viewer.gui import ACCENT, ALARM
from shadows.viewer.keys import Binding
from shadows.viewer.reach import reach_advice
from shadows.viewer.session import Session
from shadows.viewer.widgets import table, wrapped

_MESSAGE_SECONDS = 8.0
_WHITE = imgui.ImVec4(1, 1, 1, 1)


@contextmanager
def _card(name: str, at: tuple[float, float], pivot: tuple[float, float]) -> Iterator[None]:
    """A box that lets the mouse through. `at` is in shares of the window."""
    screen, margin = imgui.get_io().display_size, imgui.get_font_size() / 2
    x, y = (
        at[0] * screen.x + margin * (1 - 2 * pivot[0]),
        at[1] * screen.y + margin * (1 - 2 * pivot[1]),
    )
    imgui.set_next_window_pos((x, y), pivot=pivot)
    flags = imgui.WindowFlags_
    imgui.begin(name, None, flags.no_decoration | flags.no_inputs | flags.always_auto_resize)
    yield
    imgui.end()


def draw_overlay(session: Session, captures: Captures, bindings: Sequence[Binding]) -> None:
    if session.rival:
        for pane, side in ((session.main, 1), (session.rival, 0)):
            with _card(f"pane {side}", (session.split, 0), (side, 0)):
                _name(session, pane)
    elif session.refining:
        with _card("pane", (0.5, 0), (0.5, 0)):
            _name(session, session.main)
    _news(session, captures)
    if session.shows_help:
        with _card("help", (1, 0), (1, 0)):
            table("keys", [*MOUSE_HELP, *((each.shown, each.help) for each in bindings)])
            wrapped("Shift with a letter goes the other way.", width=-1)


def _name(session: Session, pane: Renderer) -> None:
    imgui.text(describe(pane.settings))
    progress = pane.plan.technique.progress
    if session.judge and (verdict := session.judge.verdicts.get(pane)):
        error, progress = verdict.penumbra_error, session.judge.progress
        imgui.text("no penumbra in view" if error is None else f"penumbra error {error:.4f}")
        wrapped("orange: too light; blue: too dark", width=-1)
    if progress < 1:
        imgui.progress_bar(progress, (13 * imgui.get_font_size(), 0), f"reference {progress:.0%}")


def _news(session: Session, captures: Captures) -> None:
    lines, message = [], session.message
    if message and monotonic() - message.since < _MESSAGE_SECONDS:
        lines.append((message.text, ALARM if message.is_error else _WHITE))
        if message.text.startswith("flood.steps"):
            widest = session.meters.widest_texels, session.meters.widest_cascade
            lines.append((reach_advice(session.settings, *widest), ACCENT))
    if captures.busy:
        lines.append(("Saving...", ACCENT))
    loading, width = session.loading, 34 * imgui.get_font_size()
    if lines or loading:
        with _card("news", (1, 1), (1, 1)):
            for text, color in lines:
                wrapped(text, color, width)
            if loading:  # a negative share makes the bar sweep to and fro
                imgui.progress_bar(loading[1] or -imgui.get_time(), (width, 0), loading[0])
