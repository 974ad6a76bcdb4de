"""Joins Dear ImGui to the window.

moderngl-window's own integration predates ImGui 1.92, which manages its font textures itself, and
it drops clicks that are shorter than a frame.
"""

import ctypes
from pathlib import Path
from typing import Any

import imgui_bundle
import moderngl
from imgui_bundle import imgui
from moderngl_window.integrations.imgui_bundle import ModernglWindowRenderer

from shadows.viewer.window import Window, pixels_per_point

ACCENT = imgui.ImVec4(1.0, 0.76, 0.28, 1.0)
ALARM = imgui.ImVec4(1.0, 0.54, 0.48, 1.0)
_FONT = Path(imgui_bundle.__file__).parent / "assets/fonts/Roboto/Roboto-Regular.ttf"


class Gui(ModernglWindowRenderer):
    """Dear ImGui's renderer for the window."""

    def __init__(self, window: Window) -> None:
        imgui.create_context()
        super().__init__(window)  # type: ignore[no-untyped-call]
        self._lent: dict[int, moderngl.Texture] = {}  # for this frame
        self.io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
        self.io.set_ini_filename(None)
        self.io.fonts.add_font_from_file_ttf(str(_FONT), 15)
        _style(pixels_per_point(window))

    def refresh_font_texture(self) -> None:
        """`_serve` does this."""

    def covers(self, x: float, y: float) -> bool:
        """Whether the pointer is ImGui's. Its own flag lags by a frame, which may be a long one."""
        context = imgui.get_current_context()
        solid = (w for w in context.windows if not w.flags & imgui.WindowFlags_.no_mouse_inputs)
        under = any(w.active and w.rect().contains(imgui.ImVec2(x, y)) for w in solid)
        any_popup = imgui.PopupFlags_.any_popup
        return under or imgui.is_popup_open("", any_popup)

    def image(self, texture: moderngl.Texture, width: float) -> None:
        """Shows a texture whose bottom row comes first."""
        self._lent[texture.glo] = texture
        imgui.image(
            imgui.ImTextureRef(texture.glo),
            (width, width * texture.height / texture.width),
            (0, 1),
            (1, 0),
        )

    def begin(self, seconds: float) -> None:
        self.io.display_size = self.wnd.buffer_size  # type: ignore[union-attr]
        self.io.display_framebuffer_scale = imgui.ImVec2(1, 1)
        self.io.delta_time = max(seconds, 1e-4)
        self._lent.clear()
        imgui.new_frame()

    def end(self) -> None:
        """Draws the frame's widgets on the bound framebuffer."""
        imgui.render()
        for texture in imgui.get_platform_io().textures:
            self._serve(texture)
        self.ctx.enable_only(moderngl.BLEND)
        self.ctx.blend_func = self.ctx.SRC_ALPHA, self.ctx.ONE_MINUS_SRC_ALPHA
        width, height = self.io.display_size.x, self.io.display_size.y
        projection: Any = self.projMat
        projection.value = (2 / width, 0, 0, 0, 0, -2 / height, 0, 0, 0, 0, -1, 0, -1, 1, 0, 1)
        for commands in imgui.get_draw_data().cmd_lists:
            self._draw(commands, int(height))
        self.ctx.scissor = None

    def _serve(self, wanted: imgui.ImTextureData) -> None:
        status = imgui.ImTextureStatus
        if wanted.status in (status.ok, status.destroyed):
            return
        if old := self._textures.pop(wanted.get_tex_id(), None):
            old.release()
        if wanted.status == status.want_destroy:
            wanted.set_tex_id(0)
            wanted.set_status(status.destroyed)
        else:
            texture = self.ctx.texture((wanted.width, wanted.height), 4, wanted.get_pixels_array())
            self.register_texture(texture)
            wanted.set_tex_id(texture.glo)
            wanted.set_status(status.ok)

    def _draw(self, commands: imgui.ImDrawList, height: int) -> None:
        gl: Any = self
        for buffer, data, item_bytes in (
            (gl._vertex_buffer, commands.vtx_buffer, imgui.VERTEX_SIZE),
            (gl._index_buffer, commands.idx_buffer, imgui.INDEX_SIZE),
        ):
            buffer.orphan(max(data.size() * item_bytes, buffer.size))
            buffer.write(ctypes.string_at(data.data_address(), data.size() * item_bytes))
        for command in commands.cmd_buffer:
            (self._textures | self._lent)[command.get_tex_id()].use(0)
            clip = command.clip_rect
            left, top, right, bottom = map(int, (clip.x, clip.y, clip.z, clip.w))
            self.ctx.scissor = left, height - bottom, max(right - left, 0), max(bottom - top, 0)
            gl._vao.render(moderngl.TRIANGLES, command.elem_count, command.idx_offset)


def _style(scale: float) -> None:
    style = imgui.get_style()
    style.window_rounding, style.frame_rounding, style.grab_rounding = 6, 4, 4
    style.window_border_size = 0
    style.scale_all_sizes(scale)
    style.font_scale_dpi = scale
    color = imgui.Col_
    for parts, rgba in (
        ((color.window_bg, color.title_bg, color.title_bg_active), (0.08, 0.09, 0.11, 0.9)),
        ((color.frame_bg, color.header, color.button), (0.19, 0.21, 0.26, 1.0)),
        (
            (color.frame_bg_hovered, color.header_hovered, color.button_hovered),
            (0.28, 0.31, 0.38, 1),
        ),
        ((color.slider_grab, color.plot_histogram), (0.62, 0.45, 0.15, 1.0)),
        ((color.check_mark,), (ACCENT.x, ACCENT.y, ACCENT.z, 1.0)),
        ((color.text_disabled,), (0.66, 0.7, 0.75, 1.0)),
    ):
        for part in parts:
            style.set_color_(part, imgui.ImVec4(*rgba))
