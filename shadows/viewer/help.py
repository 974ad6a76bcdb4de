"""The card that H shows: the mouse and every key, in groups."""

from collections.abc import Sequence

from imgui_bundle import imgui

from shadows.viewer.controls import MOUSE_HELP
from shadows.viewer.gui import ACCENT
from shadows.viewer.keys import Binding, Group
from shadows.viewer.widgets import table, wrapped

_MOUSE = "The mouse"
_COLUMNS = (
    (Group.FIRST, _MOUSE),
    (Group.FLOOD, Group.CONSOLE),
    (Group.COMPARING, Group.SCENE),
)
_EMS = 66, 24  # that the card takes at its full size


def draw_help(bindings: Sequence[Binding]) -> None:
    """It shrinks to fit a small window."""
    rows: dict[str, list[tuple[str, str]]] = {_MOUSE: list(MOUSE_HELP)}
    for each in bindings:
        rows.setdefault(each.group, []).append((each.shown, each.help))
    screen, em = imgui.get_io().display_size, imgui.get_font_size()
    scale = min(1, screen.x / (_EMS[0] * em), screen.y / (_EMS[1] * em))
    imgui.push_font(None, scale * imgui.get_style().font_size_base)
    imgui.push_style_var(imgui.StyleVar_.cell_padding, imgui.ImVec2(6 * scale, scale))
    for groups in _COLUMNS:
        imgui.begin_group()
        for group in groups:
            wrapped(group, ACCENT, -1)
            table(group, rows[group], stretches=False)
        imgui.end_group()
        imgui.same_line(spacing=scale * em)
    imgui.dummy((1, 1))  # or the last table's widest row is clipped
    wrapped("Shift with a letter goes the other way.", width=-1)
    imgui.pop_style_var()
    imgui.pop_font()
