"""What is written over the picture: messages, the panes' names, the tour and the key help."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from imgui_bundle import imgui

from shadows.pipeline.composite import label
from shadows.viewer.actions import PASSES_NEWS
from shadows.viewer.captures import Captures
from shadows.viewer.edram import draw_edram
from shadows.viewer.flood_lesson import FloodLesson
from shadows.viewer.gui import ACCENT, ALARM, Gui
from shadows.viewer.help import draw_help
from shadows.viewer.inspector import Inspector, Spot
from shadows.viewer.keys import Binding
from shadows.viewer.light_widgets import draw_markers
from shadows.viewer.pane import Pane
from shadows.viewer.panel import PANEL_EMS
from shadows.viewer.reach import pane_advice
from shadows.viewer.session import Session
from shadows.viewer.tour import STOPS, Tour
from shadows.viewer.widgets import tag, wrapped

_MESSAGE_SECONDS = 8.0
_TOUR_EMS, _NEWS_EMS = 24, 34  # the widths of their text
_WHITE = imgui.ImVec4(1, 1, 1, 1)


@contextmanager
def _card(name: str, at: tuple[float, float], pivot: tuple[float, float]) -> Iterator[None]:
    """A box that lets the mouse through. `at` is in fractions of the window."""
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


def draw_overlay(
    session: Session, captures: Captures, bindings: Sequence[Binding], tour: Tour, gui: Gui
) -> None:
    if session.shows_markers:
        draw_markers(session)
    _cut_offs(session)
    if session.inspector:
        _inspector(session.inspector, gui, session.shows_panel)
    if session.rival and not (session.inspector or session.shows_help):
        for pane, side in ((session.main, 1), (session.rival, 0)):
            with _card(f"pane {side}", (session.split, 0), (side, 0)):
                _name(session, pane)
    elif session.refining and not session.inspector:
        with _card("pane", (0.5, 0), (0.5, 0)):
            _name(session, session.main)
    if tour.number is not None:
        _stop(tour.number, at_the_top=bool(session.inspector and _is_low(session.inspector)))
    else:
        _hint(session)
    _news(session, captures, beside_tour=tour.number is not None)
    if session.mistakes:
        with _card("mistakes", (0.5, 0.5), (0.5, 0.5)):
            for text in session.mistakes.values():
                wrapped(text, ALARM, 0.45 * imgui.get_io().display_size.x)
            wrapped("This is the last good picture. Save again to go on.", width=-1)
    if session.shows_help:
        with _card("help", (0.5, 0.5), (0.5, 0.5)):
            draw_help(bindings)
    elif session.lesson and not session.inspector:
        _inset(session.lesson, gui)
    elif not session.inspector:
        _precision(session)


def _precision(session: Session) -> None:
    """Says that the console's limits are on, and shows its EDRAM."""
    if pane := next((each for each in session.panes if each.settings.half_floats), None):
        settings = pane.settings
        with _card("precision", (1, 0.13 * bool(session.rival)), (1, 0)):
            if not settings.xbox.enabled:
                wrapped(f"Half floats, with a bias of {settings.shadow.half_bias:g}", ACCENT, -1)
                return
            on_the_left = bool(session.rival and not session.rival.settings.xbox.enabled)
            name = "Xbox 360 mode" + " on the left" * on_the_left
            wrapped(name + "  ·  B: EDRAM" * (not settings.xbox.show_tiles), ACCENT, -1)
            if settings.xbox.show_tiles:
                draw_edram(pane.plan)


def draw_loading(name: str) -> None:
    with _card("loading", (0.5, 0.5), (0.5, 0.5)):
        wrapped(f"Loading {name}", ACCENT, -1)
        wrapped("Its shaders are being compiled, which takes longest the first time.", width=-1)


def _ring(spot: Spot, color: int) -> tuple[float, float]:
    """Marks a spot of the picture, and gives its place in the window."""
    pen, screen = imgui.get_background_draw_list(), imgui.get_io().display_size
    centre, radius = (spot[0] * screen.x, spot[1] * screen.y), imgui.get_font_size() / 2.5
    pen.add_circle(centre, radius, imgui.IM_COL32(0, 0, 0, 160), thickness=4)
    pen.add_circle(centre, radius, color, thickness=2)
    return centre


def _cut_offs(session: Session) -> None:
    color, em = imgui.get_color_u32(ACCENT), imgui.get_font_size()
    for pane in session.panes:
        if pointer := pane.cut_off_in(session.shot):
            x, y = _ring(pointer.spot, color)
            imgui.get_background_draw_list().add_line(
                (x, y + em / 2.5), (x, y + 2.5 * em), color, 2
            )
            tag(pointer.text, (x - 3 * em, y + 2.5 * em), color)


def _is_low(inspector: Inspector) -> bool:
    """Its card keeps to the half of the window that its spot is not in."""
    return bool(inspector.spot and inspector.spot[1] < 0.5)


def _inspector(inspector: Inspector, gui: Gui, shows_panel: bool) -> None:
    """It keeps clear of the panel."""
    if inspector.spot:
        _ring(inspector.spot, imgui.get_color_u32(ALARM))
    x, y = 1 if shows_panel else 0.5, int(_is_low(inspector))
    screen, em = imgui.get_io().display_size.x, imgui.get_font_size()
    room = max(screen - (PANEL_EMS * shows_panel + 3) * em, screen / 3)
    with _card("inspector", (x, 0.93 * y), (x, y)):
        if inspector.diagram:
            gui.image(inspector.diagram, min(inspector.diagram.width, room))
        doing = "Tracing this pixel..." if inspector.is_working else "Up / Down: passes"
        wrapped(f"{doing}  ·  Escape: close", ACCENT if inspector.is_working else None, -1)


def _name(session: Session, pane: Pane) -> None:
    title, *rest = label(pane.settings)
    imgui.text_colored(ACCENT, title)
    imgui.text("\n".join([*rest, pane.time_in_words]).strip())
    progress = pane.progress if pane.plan.technique.progressive else 1.0
    if session.judge and (verdict := session.judge.verdicts.get(pane)):
        error = verdict.penumbra_error
        light = f" of light {pane.settings.image.light}" * (len(session.shot.lights) > 1)
        imgui.text("no penumbra in view" if error is None else f"penumbra error{light} {error:.4f}")
        wrapped("orange: too light; blue: too dark", width=-1)
    if session.judge and progress == 1:
        progress = session.judge.progress
    if progress < 1:
        imgui.progress_bar(progress, (13 * imgui.get_font_size(), 0), f"truth {progress:.0%}")


def _hint(session: Session) -> None:
    hints = ["Up / Down: passes", "Click: inspect", "Enter: tour", "P: screenshot"]
    hints += ["I: leave the split"] * bool(session.rival)
    if session.shot.scene.moves and session.main.draft and not (session.paused or session.refining):
        hints.append("Space: full quality")
    with _card("hint", (0, 1), (0, 1)):
        imgui.text("  ·  ".join([*hints, "Tab: panel", "H: keys"]))


def _stop(number: int, at_the_top: bool) -> None:
    stop, width = STOPS[number], _TOUR_EMS * imgui.get_font_size()
    corner = 1, int(not at_the_top)
    with _card("tour", corner, corner):
        wrapped(f"{stop.title}   ({number + 1} of {len(STOPS)})", ACCENT, width)
        wrapped(stop.text, _WHITE, width)
        wrapped("Enter: next   ·   Shift+Enter: back   ·   Escape: leave", width=width)


def _inset(lesson: FloodLesson, gui: Gui) -> None:
    if not lesson.inset:
        return
    number, steps = lesson.shown_pass, lesson.inset.settings.flood.steps
    side = min(15 * imgui.get_font_size(), imgui.get_io().display_size.y / 3)
    with _card("inset", (1, 0), (1, 0)):
        gui.image(lesson.inset.picture, side)
        caption = f"pass {number} of {len(steps)}, step {steps[number - 1]}" if number else "seeds"
        imgui.text(f"The flood: {caption}")


def _news(session: Session, captures: Captures, beside_tour: bool) -> None:
    lines, message = [], session.message
    if message and monotonic() - message.since < _MESSAGE_SECONDS:
        lines.append((message.text, ALARM if message.is_error else _WHITE))
        if message.text.startswith((PASSES_NEWS, "flood.steps")):
            lines += _passes_news(session)
    loading, screen, em = session.loading, imgui.get_io().display_size, imgui.get_font_size()
    room = screen.x - (2 + (_TOUR_EMS + 2) * beside_tour) * em
    width = min(_NEWS_EMS * em, max(room, screen.x / 3))
    if captures.busy:
        lines.append(("Saving at full quality...", ACCENT))
        loading = loading or (captures.doing if captures.doing[1] < 1 else None)
    if lines or loading:
        above_hint = 1 - 2.6 * em / max(screen.y, 1)
        with _card("news", (0, above_hint), (0, 1)):
            for text, color in lines:
                wrapped(text, color, width)
            if loading:  # a negative fraction makes the bar sweep to and fro
                imgui.progress_bar(loading[1] or -imgui.get_time(), (width, 0), loading[0])


def _passes_news(session: Session) -> Iterator[tuple[str, imgui.ImVec4]]:
    if session.lesson and session.lesson.touched is not None:
        yield f"That changed {session.lesson.touched:.1%} of the pixels, which are hatched.", _WHITE
    for pane in session.panes:
        if advice := pane_advice(pane):
            yield f"{pane.settings.technique}: {advice}", ACCENT
