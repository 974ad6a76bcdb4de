"""Shows how each pass shares out the console's EDRAM, and the least time that it would take."""

from itertools import groupby

from imgui_bundle import imgui

from shadows.lab.console import flood_verdict
from shadows.pipeline.plan import Plan
from shadows.viewer.gui import ACCENT
from shadows.viewer.widgets import wrapped
from shadows.xbox.edram import EDRAM_BYTES, Budget
from shadows.xbox.profile import budget
from shadows.xbox.timing import least_time

_COLOR, _DEPTH, _UNUSED = (86, 170, 230, 255), (170, 130, 220, 255), (52, 58, 70, 255)


def draw_edram(plan: Plan) -> None:
    """A row for each pass; those of a flood, which are all alike, share one."""
    em, shown = imgui.get_font_size(), plan.tiled_pass
    if imgui.begin_table("edram", 4, imgui.TableFlags_.sizing_fixed_fit):
        for heading in ("pass", f"one tile in {EDRAM_BYTES >> 20} MiB", "tiles", "least ms"):
            imgui.table_next_column()
            imgui.text_disabled(heading)
        for _, alike in groupby(plan.passes, lambda step: (step.shader, step.size)):
            steps = list(alike)
            name = (
                steps[0].name if len(steps) == 1 else f"{steps[0].name.split()[0]} × {len(steps)}"
            )
            imgui.table_next_column()
            imgui.text_colored(ACCENT if shown in steps else imgui.ImVec4(1, 1, 1, 1), name)
            imgui.table_next_column()
            _shares(budget(steps[0]), 10 * em, em)
            for cell in (budget(steps[0]).tiles, f"{len(steps) * least_time(steps[0]).ms:.1f}"):
                imgui.table_next_column()
                imgui.text(str(cell))
        imgui.end_table()
    key = "Each surface has an equal share: blue for colour, violet for depth, grey if unused."
    wrapped(f"{key} The borders are those of the yellow pass. {flood_verdict(plan)}", width=25 * em)


def _shares(tiled: Budget, width: float, height: float) -> None:
    pen, at, share = (
        imgui.get_window_draw_list(),
        imgui.get_cursor_screen_pos(),
        width / len(tiled.surfaces),
    )
    for number, (name, pixel_bytes) in enumerate(tiled.surfaces):
        used = tiled.tile_width * tiled.size[1] * pixel_bytes / tiled.share_bytes
        left = at.x + number * share
        for part, color in ((1, _UNUSED), (used, _DEPTH if name == "depth" else _COLOR)):
            far = left + part * (share - 2), at.y + height
            pen.add_rect_filled((left, at.y + 2), far, imgui.IM_COL32(*color))
    imgui.dummy((width, height))
