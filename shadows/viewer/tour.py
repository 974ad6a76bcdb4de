"""The guided tour: from a depth map to the sweep, one stop for each press of a key."""

from dataclasses import dataclass
from typing import Any

from shadows.settings import schedule
from shadows.techniques import CLASSIC, DEFAULT
from shadows.viewer.session import Session

_STEPS = schedule(7)
_START = {
    "split.enabled": False,
    "image.heat_map": False,
    "image.view": "shaded",
    "shadow.technique": CLASSIC,
    "flood.steps": _STEPS,
    "flood.show_pass": -1,
    "xbox.enabled": False,
    "xbox.show_tiles": False,
}


@dataclass(frozen=True)
class Stop:
    """What the tour shows and says at one point."""

    title: str
    text: str
    changes: dict[str, Any]


def _pass(number: int) -> Stop:
    step, reach = _STEPS[number - 1], sum(_STEPS[:number])
    first = "A first short step copies each seed to its neighbours, so that fewer are lost."
    later = f"Each texel looks {step} away in eight directions, and keeps the best seed it sees."
    text = f"{first if number == 1 else later} The hue is the way to that seed. Reach: {reach}."
    return Stop(
        f"Pass {number}, step {step}", text, {"image.view": "flood", "flood.show_pass": number}
    )


STOPS = (
    Stop(
        "Depth",
        "The scene from the light's centre; white is near. Shadows start from this map.",
        {"image.view": "light-depth"},
    ),
    Stop(
        "Seeds",
        "Texels on the near side of a step in depth are silhouettes. Penumbrae grow from them.",
        {"image.view": "seeds"},
    ),
    *map(_pass, range(1, len(_STEPS) + 1)),
    Stop(
        "The cut-off",
        "With five passes a seed travels 16 texels, so every wider penumbra ends in a hard step.",
        {"flood.steps": schedule(5)},
    ),
    Stop(
        "Its cure",
        "Each pass doubles the reach. Nine span these penumbrae, but a texel still knows one edge.",
        {"flood.steps": schedule(9)},
    ),
    Stop(
        "The sweep",
        "jfa-sweep floods coarse cells only to find the penumbrae, then marks all that hides the "
        "light. Cascades carry its shadows to the horizon.",
        {"shadow.technique": DEFAULT},
    ),
    Stop(
        "Xbox 360 mode",
        "The demo as it ran in 2007: half-floats, and 10 MiB of EDRAM, so that a large pass is "
        "drawn in tiles.",
        {"xbox.enabled": True, "xbox.show_tiles": True, "image.backend": "fragment"},
    ),
)


class Tour:
    """Where the user is on the tour. Leaving it puts back what they had."""

    def __init__(self, session: Session) -> None:
        self.number: int | None = None
        self._session = session
        self._left_behind: tuple[dict[str, Any], bool] = {}, False

    def step(self, way: int) -> None:
        session = self._session
        if self.number is None:
            self._left_behind, session.paused = (session.edits, session.paused), True
        number = 0 if self.number is None else self.number + way
        if 0 <= number < len(STOPS):
            self.number, session.message = number, None
            session.change(_START | STOPS[number].changes)
        else:
            self.leave()

    def leave(self) -> None:
        edits, self._session.paused = self._left_behind
        self.number = None
        self._session.replace_edits(edits)
