"""Every key, with its help. docs/controls.md lists the same."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from shadows.settings import PRESETS, RULES, VIEWS
from shadows.techniques import CLASSIC, DEFAULT, TECHNIQUES
from shadows.viewer import actions, lights
from shadows.viewer.captures import Captures
from shadows.viewer.session import Session
from shadows.viewer.tour import Tour


@dataclass(frozen=True)
class Binding:
    """Keys, what they do and how the help shows them."""

    shown: str
    help: str
    ways: dict[str, int]  # by pyglet's key name; Shift reverses the way of a lone key
    act: Callable[[int], object]


def bindings(session: Session, captures: Captures, tour: Tour) -> list[Binding]:
    def letter(name: str, help: str, act: Callable[[int], object]) -> Binding:
        return Binding(name, help, {name.upper(): 1}, act)

    def switch(name: str, help: str, act: Callable[[], object]) -> Binding:
        return letter(name, help, lambda _: act())

    def choose(technique: str) -> None:
        session.change({"shadow.technique": technique}, announce=True)

    def flip(flag: str) -> Callable[[], None]:
        return lambda: setattr(session, flag, not getattr(session, flag))

    def toggle_xbox() -> None:
        settings = session.settings
        session.change(actions.xbox_changes(settings, not settings.xbox.enabled), announce=True)

    def reset() -> None:
        own = session.shot.scene.shot(session.shot.time)
        session.adjust(camera=own.camera)
        session.relight(own.lights)

    def next_light(way: int) -> None:
        number = session.settings.image.light + way if session.shows_markers else 0
        session.shows_markers = 0 <= number < len(session.shot.lights)
        if session.shows_markers:
            lights.pick(session, number)

    def add_light() -> None:
        lights.add(session, "point")
        session.shows_markers = True

    def escape() -> None:
        if tour.number is not None:
            tour.leave()
        elif session.inspector:
            session.close_inspector()
        else:
            session.closing = True

    cycle, nudge = partial(actions.cycle, session), partial(actions.nudge, session)
    return [
        Binding(
            "Up / Down",
            "more or fewer flood passes (+ and - too)",
            {
                "UP": 1,
                "DOWN": -1,
                "EQUAL": 1,
                "PLUS": 1,
                "NUM_ADD": 1,
                "MINUS": -1,
                "NUM_SUBTRACT": -1,
            },
            partial(actions.add_passes, session),
        ),
        letter("Enter", "the guided tour, and its next stop", tour.step),
        switch("K", "1+JFA or plain JFA steps", partial(actions.toggle_first_step, session)),
        letter("R", "the flood's rule", partial(cycle, "flood.rule", RULES)),
        Binding(
            ", / .",
            "watch the flood, pass by pass",
            {"COMMA": -1, "PERIOD": 1},
            partial(actions.step_flood, session),
        ),
        switch(
            "J",
            "the 2007 jfa, or jfa-sweep",
            lambda: choose(DEFAULT if session.settings.technique == CLASSIC else CLASSIC),
        ),
        letter(
            "T",
            "next technique",
            lambda way: choose(
                actions.following(list(TECHNIQUES), session.settings.technique, way)
            ),
        ),
        letter("G", "next preset of jfa-sweep", partial(cycle, "sweep.preset", PRESETS)),
        letter(
            "F3",
            "the sweep's layers, off or on; fast has none",
            partial(cycle, "shadow.layers", (1, 2)),
        ),
        switch("F5", "sky shadows and bounce", partial(actions.toggle, session, "look.bounce")),
        letter("V", "next view", partial(cycle, "image.view", VIEWS)),
        letter("U", "next cascade in the light's views", partial(actions.next_cascade, session)),
        letter("N", "next scene", partial(actions.next_scene, session)),
        letter("Y", "pick the next light, or hide the markers", next_light),
        switch("Insert", "add a bulb", add_light),
        switch("Delete", "remove the picked light", partial(lights.remove, session)),
        Binding(
            "[ / ]",
            "make the picked light smaller or larger",
            {"BRACKETLEFT": -1, "BRACKETRIGHT": 1},
            partial(actions.grow_light, session),
        ),
        letter("F", "more fog", lambda way: nudge("fog.density", 0.005 * way, 1)),
        letter("L", "higher leaf threshold", lambda way: nudge("leaves.threshold", 0.1 * way, 1)),
        letter("M", "larger shadow map", partial(actions.resize_map, session)),
        switch("X", "Xbox 360 mode", toggle_xbox),
        switch("B", "EDRAM tile borders", partial(actions.toggle_tile_borders, session)),
        switch("I", "split between two set-ups", session.toggle_split),
        switch("Z", "magnifier", flip("magnifying")),
        switch("O", "error heat map", session.toggle_heat_map),
        switch("P", "save a screenshot", captures.screenshot),
        switch("C", "save this view as a whole comparison", captures.comparison),
        switch("F2", "save this view as a scene file", captures.scene),
        switch("F4", "a model on its own: y up or z up", session.turn_model),
        switch("Space", "pause", flip("paused")),
        switch("Home", "reset the camera and the lights", reset),
        switch("Tab", "hide or show the panel", flip("shows_panel")),
        switch("H", "this help", flip("shows_help")),
        switch("Escape", "leave the tour or the inspector, or quit", escape),
    ]
