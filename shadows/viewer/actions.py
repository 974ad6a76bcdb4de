"""The changes that both keys and panel make. A `way` is +1 for more or next, and -1 for back."""

from collections.abc import Sequence
from typing import Any

from shadows.settings import MAX_PASSES, Settings, schedule
from shadows.techniques import DEFAULT
from shadows.techniques.setups import varied
from shadows.viewer import lights
from shadows.viewer.session import Session

PASSES_NEWS = "Flood passes:"
MAP_SIZES = (256, 512, 768, 1024, 2048, 4096, 8192)
MAX_LIGHT_DEGREES = 30.0


def following(choices: Sequence[Any], current: Any, way: int) -> Any:
    return choices[(choices.index(current) + way) % len(choices) if current in choices else 0]


def cycle(session: Session, key: str, choices: Sequence[Any], way: int) -> None:
    session.change({key: following(choices, session.settings.get(key), way)}, announce=True)


def toggle(session: Session, key: str) -> None:
    cycle(session, key, (False, True), 1)


def nudge(session: Session, key: str, by: float, most: float) -> None:
    session.change(
        {key: round(min(max(session.settings.get(key) + by, 0), most), 6)}, announce=True
    )


def add_passes(session: Session, way: int) -> None:
    """On both sides of the split, even if the right has a count of its own."""

    def more(settings: Settings) -> tuple[int, ...]:
        return schedule(min(max(len(settings.flood.steps) + way, 1), MAX_PASSES))

    settings, rival = session.settings, session.rival
    changes: dict[str, Any] = {"flood.steps": more(settings)}
    if rival and rival.settings.flood.steps != settings.flood.steps:
        changes["split.right"] = varied(settings.split.right, {"flood.steps": more(rival.settings)})
    if session.replace_edits(session.edits | changes):
        counts = {pane.settings.technique: len(pane.settings.flood.steps) for pane in session.panes}
        each = (f"{count} for {name}" for name, count in reversed(counts.items()))
        told = ", ".join(each) if len(counts) > 1 else len(session.panes[-1].settings.flood.steps)
        session.say(f"{PASSES_NEWS} {told}")


def toggle_tile_borders(session: Session) -> None:
    toggle(session, "xbox.show_tiles")
    if not session.settings.xbox.show_tiles:
        return
    if not session.settings.xbox.enabled:
        session.say("Tile borders show in Xbox 360 mode: press X.")
    elif session.main.tile_fraction >= 1:
        session.say("This picture fits in one tile. A larger window, or U, shows borders.")


def toggle_first_step(session: Session) -> None:
    """Between 1+JFA and plain JFA."""
    steps = session.settings.flood.steps
    session.change(
        {"flood.steps": steps[1:] if steps[0] == 1 and steps[1:] else (1, *steps)}, announce=True
    )


def step_flood(session: Session, way: int) -> None:
    """Shows the flood one pass earlier or later."""
    flood = session.settings.flood
    shown = flood.show_pass if flood.show_pass >= 0 else len(flood.steps)
    shown = (shown + way) % (len(flood.steps) + 1)
    session.change({"image.view": "flood", "flood.show_pass": shown}, announce=True)


def view_count(session: Session) -> int:
    """The most cascades, or faces of a cube, that the picked light may have."""
    faces = lights.picked(session).faces
    return session.settings.cascades if faces == 1 else faces


def next_cascade(session: Session, way: int) -> None:
    """Shows the next cascade from the light, starting with the one that was last on show."""
    if session.main.settings.on_screen:
        session.change({"image.view": "light-depth"}, announce=True)
    else:
        cycle(session, "image.cascade", range(view_count(session)), way)


def resize_map(session: Session, way: int) -> None:
    size = session.settings.shadow.map_size
    beyond = [other for other in MAP_SIZES[::way] if (other - size) * way > 0]
    session.change({"shadow.map_size": beyond[0] if beyond else size}, announce=True)


def xbox_changes(settings: Settings, enabled: bool) -> dict[str, Any]:
    """The default technique gives way to the console's default, and comes back after it."""
    is_default = settings.technique == DEFAULT
    return {"xbox.enabled": enabled} | ({"shadow.technique": "auto"} if is_default else {})


def next_scene(session: Session, way: int) -> None:
    session.open(following(session.sources, session.source, way))


def size_light(session: Session, degrees: float) -> None:
    light = lights.picked(session)
    most = max(MAX_LIGHT_DEGREES, light.degrees_across)  # a scene may have a larger one
    lights.replace_picked(session, light.resized(min(max(degrees, 0.0), most)))


def grow_light(session: Session, way: int) -> None:
    size_light(session, lights.picked(session).degrees_across + 0.5 * way)
    session.say(f"The light is {lights.picked(session).degrees_across:.1f}° across")
