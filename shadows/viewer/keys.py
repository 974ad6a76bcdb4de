"""Every key, with its help. docs/controls.md lists the same."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

from shadows.settings import PRESETS, RULES, VIEWS
from shadows.techniques import CLASSIC, DEFAULT, TECHNIQUES
from shadows.viewer import actions, lights
from shadows.viewer.captures import Captures
from shadows.viewer.session import Session
from shadows.viewer.tour import Tour


class Group(StrEnum):
    """The headings of the help."""

    FIRST = "First of all"
    FLOOD = "The flood and the techniques"
    CONSOLE = "The console of 2007"
    COMPARING = "Looking and comparing"
    SCENE = "The scene and its lights"


@dataclass(frozen=True)
class Binding:
    """Keys, what they do and how the help shows them."""

    shown: str
    help: str
    ways: dict[str, int]  # by pyglet's key name; Shift reverses the way of a lone key
    act: Callable[[int], object]
    group: Group = Group.FIRST


def bindings(session: Session, captures: Captures, tour: Tour) -> list[Binding]:
    def letter(name: str, help: str, act: Callable[[int], object]) -> Binding:
        return Binding(name, help, {name.upper(): 1}, act)

    def switch(name: str, help: str, act: Callable[[], object]) -> Binding:
        return letter(name, help, lambda _: act())

    def choose(technique: str) -> None:
        session.change({"shadow.technique": technique}, announce=True)

    def next_technique(way: int) -> None:
        choose(actions.following(list(TECHNIQUES), session.settings.technique, way))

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
    toggle = partial(actions.toggle, session)
    more = {
        "UP": 1,
        "EQUAL": 1,
        "PLUS": 1,
        "NUM_ADD": 1,
        "DOWN": -1,
        "MINUS": -1,
        "NUM_SUBTRACT": -1,
    }
    groups = {
        Group.FIRST: [
            Binding(
                "Up / Down",
                "more or fewer flood passes (+ and - too)",
                more,
                partial(actions.add_passes, session),
            ),
            letter("Enter", "the guided tour, and its next stop", tour.step),
            switch("P", "save a screenshot", captures.screenshot),
            letter("N", "next scene", partial(actions.next_scene, session)),
            switch("Space", "pause", flip("paused")),
            switch("Tab", "hide or show the panel", flip("shows_panel")),
            switch("H", "this help", flip("shows_help")),
            switch("Escape", "leave the tour or the inspector, or quit", escape),
        ],
        Group.FLOOD: [
            switch(
                "J",
                "the 2007 jfa, or jfa-sweep",
                lambda: choose(DEFAULT if session.settings.technique == CLASSIC else CLASSIC),
            ),
            letter("T", "next technique", next_technique),
            Binding(
                ", / .",
                "watch the flood, pass by pass",
                {"COMMA": -1, "PERIOD": 1},
                partial(actions.step_flood, session),
            ),
            switch("K", "1+JFA or plain JFA steps", partial(actions.toggle_first_step, session)),
            letter("R", "the flood's rule", partial(cycle, "flood.rule", RULES)),
            letter("G", "next preset of jfa-sweep", partial(cycle, "sweep.preset", PRESETS)),
            letter("F3", "the sweep's layers, off or on", partial(cycle, "shadow.layers", (1, 2))),
            letter("M", "larger shadow map", partial(actions.resize_map, session)),
        ],
        Group.CONSOLE: [
            switch("X", "Xbox 360 mode", toggle_xbox),
            switch("B", "its EDRAM, and the tiles", partial(actions.toggle_tile_borders, session)),
            switch("F6", "half floats alone", partial(toggle, "shadow.half_floats")),
            letter("F7", "their bias, off or on", partial(cycle, "shadow.half_bias", (1, 0))),
        ],
        Group.COMPARING: [
            switch("I", "split between two set-ups", session.toggle_split),
            switch("Z", "magnifier", flip("magnifying")),
            switch("O", "error heat map", session.toggle_heat_map),
            switch("C", "save a whole comparison", captures.comparison),
            letter("V", "next view", partial(cycle, "image.view", VIEWS)),
            letter("U", "next cascade, from the light", partial(actions.next_cascade, session)),
        ],
        Group.SCENE: [
            switch("F5", "sky shadows and bounce", partial(toggle, "look.bounce")),
            letter("Y", "pick the next light, or none", next_light),
            Binding(
                "[ / ]",
                "a smaller or larger light",
                {"BRACKETLEFT": -1, "BRACKETRIGHT": 1},
                partial(actions.grow_light, session),
            ),
            switch("Insert", "add a bulb", add_light),
            switch("Delete", "remove the picked light", partial(lights.remove, session)),
            letter("F", "more fog", lambda way: nudge("fog.density", 0.005 * way, 1)),
            letter(
                "L", "higher leaf threshold", lambda way: nudge("leaves.threshold", 0.1 * way, 1)
            ),
            switch("Home", "reset the camera and the lights", reset),
            switch("F2", "save this view as a scene file", captures.scene),
            switch("F4", "a lone model: y up or z up", session.turn_model),
        ],
    }
    return [replace(each, group=group) for group, members in groups.items() for each in members]
