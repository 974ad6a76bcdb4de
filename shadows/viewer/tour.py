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
    "shadow.layers": 2,
    "sweep.fast.layers": 2,
    "xbox.enabled": False,
    "xbox.show_tiles": False,
}


@dataclass(frozen=True)
class Stop:
    """What the tour shows and says at one point."""

    title: str
    text: str
    changes: dict[str, Any]
    inspects: bool = False  # a pixel in the broadest penumbra


def _pass(number: int, text: str) -> Stop:
    title = f"Pass {number}, step {_STEPS[number - 1]}"
    return Stop(title, text, {"image.view": "flood", "flood.show_pass": number})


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
    _pass(1, "A first short step copies each seed to its neighbours, so that fewer are lost."),
    _pass(
        2, "Each texel takes the best seed of nine, 32 apart. So every outline has eight echoes."
    ),
    _pass(3, "Half the step fills in between the echoes. The hue is the way to a texel's seed."),
    _pass(7, "Steps of 8, 4, 2 and 1 have closed the gaps. Seven passes reach 64 texels."),
    Stop(
        "One pixel",
        "The arrows are the jumps that brought this pixel its seed. jfa takes that seed for a "
        "straight edge across the light.",
        {},
        inspects=True,
    ),
    Stop(
        "The cut-off",
        "With four passes a seed travels 8 texels. A pixel that gets none believes the light to "
        "be whole, or gone, so a wider penumbra ends in a step.",
        {"flood.steps": schedule(4)},
        inspects=True,
    ),
    Stop(
        "The sweep's spokes",
        "jfa-sweep floods coarse cells, only to learn how far to look. It taps the map along "
        "spokes, and each blocker sets the bits of the light that it hides.",
        {"shadow.technique": DEFAULT},
        inspects=True,
    ),
    Stop(
        "With one layer",
        "A map holds only the highest caster. Where a low shadow meets a high one's penumbra, it "
        "breaks off.",
        {"shadow.technique": DEFAULT, "shadow.layers": 1},
    ),
    Stop(
        "With the lower layers",
        "The scene is cut by height, and what lies under the cuts is swept too. Click where two "
        "shadows cross, to see each layer's bits.",
        {"shadow.technique": DEFAULT},
    ),
    Stop(
        "In eye space",
        "jfa-eye floods the picture, from the boundaries of hard shadows. Those that the camera "
        "cannot see give no penumbra.",
        {"shadow.technique": "jfa-eye", "image.view": "penumbra"},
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
            if not STOPS[number].inspects:
                session.close_inspector()
            elif not session.inspector:
                session.inspect()
        else:
            self.leave()

    def leave(self) -> None:
        edits, self._session.paused = self._left_behind
        self.number = None
        self._session.close_inspector()
        self._session.replace_edits(edits)
