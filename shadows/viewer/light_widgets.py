"""The lights' markers in the scene, and their fields in the panel."""

from imgui_bundle import imgui

from shadows.scene.light import KINDS
from shadows.viewer import actions, lights
from shadows.viewer.gui import ACCENT
from shadows.viewer.session import Session
from shadows.viewer.widgets import choice, tag


def draw_markers(session: Session) -> None:
    pen, height = imgui.get_background_draw_list(), imgui.get_io().display_size.y
    for number, (x, y) in lights.markers(session).items():
        centre, radius = (x * height, y * height), lights.GRIP * height
        is_picked = number == session.settings.image.light
        color = imgui.get_color_u32(ACCENT if is_picked else imgui.ImVec4(1, 1, 1, 0.9))
        pen.add_circle(centre, radius, imgui.IM_COL32(0, 0, 0, 110), thickness=4)
        pen.add_circle(centre, radius, color, thickness=2)
        label = f"{number} {session.shot.lights[number].kind}"
        tag(label, (centre[0] + radius, centre[1] - 1.6 * radius), color)


def light_fields(session: Session) -> None:
    names = [f"{number} {light.kind}" for number, light in enumerate(session.shot.lights)]
    if chosen := choice("picked", names[session.settings.image.light], names):
        lights.pick(session, names.index(chosen))
    if kind := choice("add", "a light...", list(KINDS)):
        lights.add(session, kind)
    _, session.shows_markers = imgui.checkbox("markers", session.shows_markers)
    imgui.same_line()
    if imgui.button("Remove"):
        lights.remove(session)
    light, most = lights.picked(session), actions.MAX_LIGHT_DEGREES
    edited, degrees = imgui.slider_float("light size", light.degrees_across, 0, most, "%.2f°")
    if edited:
        actions.size_light(session, degrees)
    pace = session.shot.camera.distance / 500  # for each pixel of a drag
    for key, value in light:
        label = key.split("_")[0]
        if key == "color":
            edited, value = imgui.color_edit3(label, list(value))
        elif isinstance(value, bool):
            edited, value = imgui.checkbox(label, value)
        elif isinstance(value, float):
            edited, value = imgui.drag_float(label, value, max(abs(value), 0.1) / 100)
        elif isinstance(value, tuple) and key != "follows":
            drag = imgui.drag_float3 if len(value) == 3 else imgui.drag_float2
            edited, value = drag(label, list(value), pace, format="%.2f")
        else:
            continue
        if edited:
            lights.edit(session, key, value)
