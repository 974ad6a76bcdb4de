"""The panel of settings and figures."""

from imgui_bundle import imgui

from shadows.lab import console
from shadows.settings import EFFECTS, FITS, MAX_CASCADES, MAX_PASSES, RULES, VIEWS, schedule
from shadows.techniques import TECHNIQUES
from shadows.validation import Table
from shadows.viewer import actions
from shadows.viewer.captures import Captures
from shadows.viewer.gui import ACCENT
from shadows.viewer.light_widgets import light_fields
from shadows.viewer.reach import pane_advice, widest_penumbra
from shadows.viewer.session import Session
from shadows.viewer.widgets import Form, choice, table, wrapped

PANEL_EMS = 21.0  # its width


def draw_panel(session: Session, captures: Captures) -> None:
    em, screen = imgui.get_font_size(), imgui.get_io().display_size
    width = PANEL_EMS * em
    imgui.set_next_window_pos((em / 2, em / 2))
    imgui.set_next_window_size_constraints((width, 0), (width, screen.y - em))
    flags = imgui.WindowFlags_.no_title_bar | imgui.WindowFlags_.always_auto_resize
    flags |= imgui.WindowFlags_.no_bring_to_front_on_focus  # or it would hide the help
    imgui.begin("panel", None, flags | imgui.WindowFlags_.no_move)
    imgui.push_item_width(-7 * em)
    _heading(session)
    _shadows(session)
    if _section("Scene"):
        _scene(session)
    if _section("Lights"):
        light_fields(session)
    if _section("Look"):
        _look(session)
    if _section("Compare"):
        _compare(session, captures)
    if _section("Xbox 360"):
        _xbox(session)
    if _section("Time per pass"):
        _times(session)
    if _section("All settings"):
        _all_settings(session)
    imgui.pop_item_width()
    imgui.end()


def _section(title: str) -> bool:
    """Closed at first, so that the panel keeps to the corner, clear of the shadows."""
    return imgui.collapsing_header(title)


def _heading(session: Session) -> None:
    pane = session.main
    width, height = pane.shown.settings.image.size
    if pane.shown is pane and pane.draft:
        imgui.text(f"Full quality at {width}×{height}")
    else:
        milliseconds, draft = max(pane.meters.frame_ms, 1e-3), ", draft" * bool(pane.draft)
        imgui.text(
            f"{milliseconds:.1f} ms, {1000 / milliseconds:.1f} fps at {width}×{height}{draft}"
        )


def _setup(form: Form) -> None:
    """The technique and the pass count, of either side of the split."""
    if chosen := choice("technique", form.settings.technique, list(TECHNIQUES)):
        form.change({"shadow.technique": chosen})
    edited, count = imgui.slider_int("passes", len(form.settings.flood.steps), 1, MAX_PASSES)
    if edited:
        form.change({"flood.steps": schedule(min(max(count, 1), MAX_PASSES))})


def _xbox_box(form: Form) -> None:
    edited, enabled = imgui.checkbox("Xbox 360 limits", form.settings.xbox.enabled)
    if edited:
        form.change(actions.xbox_changes(form.settings, enabled))


def _shadows(session: Session) -> None:
    form = Form(session.settings, session.change)
    widest, where = widest_penumbra(session.main), session.meters.widest_where
    _setup(form)
    kind = TECHNIQUES[form.settings.technique]
    if kind.file and kind.options:
        imgui.push_id("own")
        for name in kind.options.model_fields:
            form.field(f"{kind.options.section}.{name}")
        imgui.pop_id()
    form.text("steps", "flood.steps")
    if (reach := session.main.plan.technique.reach_texels) and widest is not None:
        imgui.text_wrapped(f"reach {reach} texels, widest penumbra {widest:.0f}{where}")
    wrapped(pane_advice(session.main), ACCENT)
    if _section("Shadows"):
        _maps(session, form)


def _maps(session: Session, form: Form) -> None:
    technique = session.main.plan.technique
    if technique.reach_texels:
        form.choice("flood rule", "flood.rule", RULES)
    for key, choices in technique.choices.items():
        form.choice(key.partition(".")[2], key, choices)
    form.choice("fit", "shadow.fit", FITS)
    if form.settings.fit == "receivers":
        form.slider("cascades", "shadow.cascades", 1, MAX_CASCADES)
    form.choice("map size", "shadow.map_size", actions.MAP_SIZES)
    form.choice("view", "image.view", VIEWS)
    if not session.main.settings.on_screen and actions.view_count(session) > 1:
        form.slider("cascade", "image.cascade", 0, actions.view_count(session) - 1)
    if form.settings.image.view == "flood":
        form.slider("after pass", "flood.show_pass", -1, len(form.settings.flood.steps))


def _scene(session: Session) -> None:
    form = Form(session.settings, session.change)
    if chosen := choice("scene", session.source, session.sources):
        session.open(chosen)
    form.slider("fog", "fog.density", 0, 0.1)
    form.slider("leaf threshold", "leaves.threshold", 0, 1)
    form.slider("resolution", "viewer.scale", 0.1, 1)
    _, session.paused = imgui.checkbox(
        f"pause at {session.shot.time:.1f} s###pause", session.paused
    )


def _look(session: Session) -> None:
    form = Form(session.settings, session.change)
    for effect in EFFECTS:
        form.checkbox(effect.replace("_", " "), f"look.{effect}")
    form.checkbox("automatic exposure", "image.auto_exposure")
    form.slider("ambient", "look.ambient_level", 0, 3)
    form.slider("exposure", "image.exposure", 0.1, 4)


def _compare(session: Session, captures: Captures) -> None:
    if imgui.checkbox("split", bool(session.rival))[0]:
        session.toggle_split()
    imgui.same_line()
    _, session.magnifying = imgui.checkbox("magnifier", session.magnifying)
    imgui.same_line()
    if imgui.checkbox("heat map", bool(session.judge))[0]:
        session.toggle_heat_map()
    if session.rival:
        wrapped("Right of the split:")
        imgui.push_id("rival")
        form = Form(session.rival.settings, session.change_rival)
        _setup(form)
        _xbox_box(form)
        imgui.pop_id()
    if imgui.button("Screenshot"):
        captures.screenshot()
    imgui.same_line()
    if imgui.button("Whole comparison"):
        captures.comparison()


def _xbox(session: Session) -> None:
    form = Form(session.settings, session.change)
    form.checkbox("half floats", "shadow.half_floats")
    if form.settings.half_floats:
        form.slider("their bias", "shadow.half_bias", 0, 2)
    _xbox_box(form)
    if form.settings.xbox.enabled:
        imgui.same_line()
        form.checkbox("EDRAM", "xbox.show_tiles")
        wrapped(console.frame_cost(session.main.plan, session.shot).in_words())


def _times(session: Session) -> None:
    times, plan = session.meters.pass_ms, session.meters.measured or session.main.plan
    rows = [(step.name, f"{times.get(step.name, 0):.2f} ms") for step in plan.passes]
    sums = {"the maps in all": plan.maps_ms(times), "the technique in all": plan.shadow_ms(times)}
    table("times", [*((name, f"{ms:.2f} ms") for name, ms in sums.items()), *rows])
    wrapped(f"{session.main.executor.backend} shaders on {session.gpu.name}")


def _all_settings(session: Session) -> None:
    form = Form(session.settings, session.change)
    for section in form.settings.known_keys():
        if imgui.tree_node(section):
            for name, value in form.settings.section(section):
                key = f"{section}.{name}"
                if isinstance(value, bool):
                    form.checkbox(name, key)
                elif not isinstance(value, Table) and key != "image.size":
                    form.text(name, key)
            imgui.tree_pop()
