"""The guided tour: from a depth map to the sweep and the console, a stop for each key press."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from shadows.formats.request import Request
from shadows.scene.scene import Shot
from shadows.settings import Overrides, schedule
from shadows.techniques import CLASSIC, DEFAULT
from shadows.viewer.session import Session

_STEPS = schedule(7)
_HALVES = {"shadow.half_floats": True, "shadow.fit": "scene"}
_CONSOLE = {"xbox.enabled": True, "xbox.show_tiles": True, "image.backend": "fragment"}
_START = {
    "split.enabled": False,
    "image.heat_map": False,
    "image.view": "shaded",
    "shadow.technique": CLASSIC,
    "flood.steps": _STEPS,
    "flood.show_pass": -1,
    "shadow.layers": 2,
    "sweep.fast.layers": 2,
    "image.cascade": 2,  # which the cloister fills
    "shadow.fit": "auto",
    "shadow.half_floats": False,
    "shadow.half_bias": 1,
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
    scene: str = ""  # a built-in one, if the user's own would not show it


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
        "Half floats",
        "The demo of 2007 wanted four floats a texel, and the Xbox 360 had four halves. Over these "
        "800 m a half moves in steps of 20 cm or more, so the ground shades itself: acne.",
        _HALVES | {"shadow.half_bias": 0},
        scene="deep",
    ),
    Stop(
        "The cure, and its price",
        "A bias of one step ends the acne. The boxes are lower than that, so their shadows go. "
        "Click where one should be, to see the stored depth. F6 gives floats back.",
        _HALVES,
        scene="deep",
    ),
    Stop(
        "10 MiB of EDRAM",
        "All that the console draws to must fit in 10 MiB. The light's map takes 48, so the scene "
        "is drawn seven times, a column each time.",
        _CONSOLE | {"image.view": "light-depth"},
    ),
    Stop(
        "Why only seven passes?",
        "This is Xbox 360 mode. By the chip's peak rates, seven passes alone take a whole frame at "
        "30 a second. Eleven would span the map, so the demo kept its cut-off.",
        _CONSOLE,
    ),
)


class Tour:
    """Where the user is on the tour. Leaving it puts back what they had."""

    def __init__(self, session: Session) -> None:
        self.number: int | None = None
        self._session = session
        self._left_behind = session.edits, session.paused, session.shot, session.own

    def step(self, way: int) -> None:
        session = self._session
        if self.number is None:
            self._left_behind = session.edits, session.paused, session.shot, session.own
            session.paused = True
        number = 0 if self.number is None else self.number + way
        if not 0 <= number < len(STOPS):
            self.leave()
            return
        stop, (edits, _, shot, own) = STOPS[number], self._left_behind
        if stop.scene:
            shot, own = _loaded(stop.scene)
        elif self.number is None or not STOPS[self.number].scene:
            shot, own = session.shot, session.own  # the user may have looked round
        self.number, session.message = number, None
        with session.reporting():
            session.replace(edits=edits | _START | stop.changes, shot=shot, own=own)
        if not stop.inspects:
            session.close_inspector()
        elif not session.inspector:
            session.inspect()

    def leave(self) -> None:
        session = self._session
        edits, session.paused, shot, own = self._left_behind
        is_away = self.number is not None and STOPS[self.number].scene
        self.number = None
        session.close_inspector()
        with session.reporting():
            session.replace(edits=edits, **({"shot": shot, "own": own} if is_away else {}))


@cache
def _loaded(scene: str) -> tuple[Shot, Overrides]:
    return Request(scene).load()
