"""Widgets that show one setting and change it. Their help is the setting's own."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from imgui_bundle import imgui

from shadows.settings import Changes, Settings

_WIDEST_SLIDER = 1e6


def choice(label: str, current: Any, choices: Sequence[Any]) -> Any:
    """The newly chosen one, or None."""
    chosen = None
    if imgui.begin_combo(label, str(current)):
        for each in choices:
            if imgui.selectable(str(each), each == current)[0]:
                chosen = each
        imgui.end_combo()
    return chosen


def wrapped(text: str, color: imgui.ImVec4 | None = None, width: float = 0.0) -> None:
    imgui.push_style_color(
        imgui.Col_.text, color or imgui.get_style_color_vec4(imgui.Col_.text_disabled)
    )
    imgui.push_text_wrap_pos(width)
    imgui.text_unformatted(text)
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def tag(text: str, at: tuple[float, float], color: int) -> None:
    """A label in the picture, on a dark ground so that it can be read over anything."""
    pen, size, pad = imgui.get_background_draw_list(), imgui.calc_text_size(text), 4
    screen = imgui.get_io().display_size
    x, y = max(min(at[0], screen.x - size.x - pad), pad), max(at[1], pad)
    far = x + size.x + pad, y + size.y + pad / 2
    pen.add_rect_filled((x - pad, y - pad / 2), far, imgui.IM_COL32(20, 23, 28, 225), pad)
    pen.add_text((x, y), color, text)


def table(name: str, rows: Sequence[Sequence[str]], stretches: bool = True) -> None:
    flags: int = (
        imgui.TableFlags_.sizing_stretch_prop if stretches else imgui.TableFlags_.sizing_fixed_fit
    )
    flags |= 0 if stretches else imgui.TableFlags_.no_host_extend_x
    if rows and imgui.begin_table(name, len(rows[0]), flags):
        for row in rows:
            for cell in row:
                imgui.table_next_column()
                imgui.text_unformatted(cell)
        imgui.end_table()


@cache
def _slider_range(table: Any, name: str) -> tuple[float, float]:
    """The setting's own, or else one round its default."""
    field = table.model_json_schema()["properties"][name]
    usual = float(field.get("default", 1)) or 1.0
    low, high = field.get("minimum", -math.inf), field.get("maximum", math.inf)
    if high - low < _WIDEST_SLIDER:
        return low, high
    return max(low, min(4 * usual, 0)), min(high, max(4 * abs(usual), 1 if usual != 1 else 16))


class Form:
    """Widgets bound to one set of settings."""

    def __init__(self, settings: Settings, change: Callable[[Changes], None]) -> None:
        self.settings, self.change = settings, change

    def checkbox(self, label: str, key: str) -> None:
        self._finish(key, *imgui.checkbox(label, self.settings.get(key)))

    def choice(self, label: str, key: str, choices: Sequence[Any]) -> None:
        chosen = choice(label, self.settings.get(key), choices)
        self._finish(key, chosen is not None, chosen)

    def slider(self, label: str, key: str, low: float, high: float) -> None:
        value = self.settings.get(key)
        if isinstance(value, int):
            self._finish(key, *imgui.slider_int(label, value, int(low), int(high)))
        else:
            self._finish(key, *imgui.slider_float(label, value, low, high))

    def field(self, key: str) -> None:
        """The widget that suits a setting's type and range."""
        section, name = key.split(".")
        table, value = self.settings.section(section).__class__, self.settings.get(key)
        if isinstance(value, bool):
            self.checkbox(name, key)
        elif isinstance(value, int | float):
            self.slider(name, key, *_slider_range(table, name))
        else:
            self.text(name, key)

    def text(self, label: str, key: str) -> None:
        """Takes what --set takes, on Enter."""
        value = self.settings.get(key)
        shown = ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
        flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
        self._finish(key, *imgui.input_text(label, shown, flags))

    def _finish(self, key: str, edited: bool, value: Any) -> None:
        section, name = key.split(".")
        if imgui.is_item_hovered(imgui.HoveredFlags_.delay_normal):
            field = type(self.settings.section(section)).model_fields[name]
            imgui.set_tooltip(f"{field.description}\n{key}")
        if edited:
            self.change({key: value})
