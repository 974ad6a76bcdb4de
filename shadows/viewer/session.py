"""The demo's state, and every change to it. It knows no window, so tests can drive it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic
from typing import Any

from shadows.errors import ShadowsError
from shadows.formats.request import Request
from shadows.formats.scenes import builtin_scenes, is_model
from shadows.formats.skies import is_sky
from shadows.gpu.context import Gpu
from shadows.gpu.passes import Size
from shadows.gpu.scene import GpuScene
from shadows.pipeline import quality
from shadows.pipeline.composite import columns_of, sides
from shadows.scene.description import SceneFile
from shadows.scene.light import Light
from shadows.scene.scene import Shot
from shadows.settings import Changes, Overrides, Settings, flatten, layered
from shadows.techniques.setups import varied
from shadows.validation import validate
from shadows.viewer.flood_lesson import FloodLesson
from shadows.viewer.inspector import Inspector, Spot
from shadows.viewer.judge import Judge
from shadows.viewer.meters import Meters
from shadows.viewer.pane import Pane, Sides

_LEAST_DIAGRAM_PIXELS = 360
_SLOW_SECONDS, _SLOW_FRAMES = 1 / 15, 6  # so many such frames in a row, and drafts take over


@dataclass(frozen=True)
class Message:
    """A line on screen, and when it was said."""

    text: str
    is_error: bool
    since: float


class Session:
    """All that the window shows, and the changes that keys and panel can make to it."""

    def __init__(
        self,
        gpu: Gpu,
        shot: Shot,
        own: Overrides,
        layers: Sequence[Overrides],
        window_size: Size,
        request: Request | None = None,
    ) -> None:
        """`own` are the settings of the requested scene, and `layers` the command line's."""
        self.gpu, self.shot, self.window_size = gpu, shot, window_size
        self.paused = self.magnifying = self.shows_help = self.closing = False
        self.shows_panel, self.shows_markers = True, len(shot.lights) > 1
        self.is_slow = gpu.is_software
        self.message: Message | None = None
        self.loading: tuple[str, float] | None = None  # what is being done, and how far it is
        self.judge: Judge | None = None
        self.lesson: FloodLesson | None = None
        self.inspector: Inspector | None = None
        self.edits: dict[str, Any] = {}  # made in the demo
        self.source = str(request.source if request else shot.scene.name)
        self._ups = {self.source: request.up} if request else {}  # of models on their own
        self._skies = {self.source: request.sky} if request else {}
        self.sources = list(dict.fromkeys([*builtin_scenes(), self.source]))
        self.own, self.layers, self._slow_frames = own, layers, 0
        self.loaded = shot  # as its file has it
        self.mistakes: dict[str, str] = {}  # in files that were saved since, by kind
        self._worker = ThreadPoolExecutor(1)
        self._arriving: tuple[Request, Future[tuple[Shot, Overrides]]] | None = None
        self._sides = Sides()
        self.panes = self._sides.panes
        self._apply()
        self.gpu_scene = GpuScene(gpu, shot.scene)
        self._welcome()

    @property
    def main(self) -> Pane:
        return self.panes[0]

    @property
    def rival(self) -> Pane | None:
        """The pane right of the divider."""
        return self.panes[1] if len(self.panes) > 1 else None

    @property
    def is_built_in(self) -> bool:
        return self.source.lower() in builtin_scenes()

    @property
    def meters(self) -> Meters:
        return self.main.meters

    @property
    def split(self) -> float:
        """The fraction of the width that is left of the divider."""
        return self.settings.split.position

    @split.setter
    def split(self, position: float) -> None:
        self.change({"split.position": position})

    @property
    def refining(self) -> bool:
        """Time stands still for a truth, which starts again whenever anything moves."""
        return bool(self.judge) or any(pane.plan.technique.progressive for pane in self.panes)

    @property
    def shows_finished_picture(self) -> bool:
        """Of the shot as it is now, and with no heat map."""
        pairs = zip(self.panes, columns_of(self.settings), strict=True)
        return not self.judge and all(pane.holds(self.shot, columns) for pane, columns in pairs)

    @property
    def slice_seconds(self) -> float:
        """How long background work may hold up a frame."""
        return 0.25 if self.gpu.is_software else 0.02

    def say(self, text: str, is_error: bool = False) -> None:
        self.message = Message(text, is_error, monotonic())

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Shows a refusal as a message, and lets the demo go on."""
        try:
            yield
        except ShadowsError as error:
            self.say(str(error), is_error=True)

    def change(self, changes: Changes, announce: bool = False) -> None:
        """Changes settings. If they are refused, the last good ones stay."""
        if self.replace_edits(self.edits | flatten(changes)) and announce:
            self.say(", ".join(f"{key} = {value}" for key, value in changes.items()))

    def replace_edits(self, edits: dict[str, Any]) -> bool:
        """As `change`, for all the changes made in the demo at once. False if they are refused."""
        with self.reporting():
            self.replace(edits=edits)
            return True
        return False

    def change_rival(self, changes: Changes) -> None:
        """Shows the split. Its right side has the settings of the left, but for these changes."""
        right = varied(self.settings.split.right, flatten(changes))
        self.change({"split.enabled": True, "split.right": right})

    def toggle_split(self) -> None:
        self.change({"split.enabled": not self.settings.split.enabled})

    def inspect(self, spot: Spot | None = None) -> None:
        """Opens the pixel inspector on this spot, or on one of its choice. Time stands still."""
        self.close_inspector()
        self.inspector = Inspector(spot)

    def close_inspector(self) -> None:
        if self.inspector:
            self.inspector.release()
            self.inspector = None

    def toggle_heat_map(self) -> None:
        self.change({"image.heat_map": not self.settings.image.heat_map})

    def resize(self, window_size: Size) -> None:
        """If the size is refused, the picture is stretched."""
        if window_size != self.window_size and min(window_size) > 0:
            with self.reporting():
                self.replace(window_size=window_size)

    def replace(self, **parts: Any) -> None:
        """Takes a new `own`, `layers`, `edits`, `shot` or `window_size`: all of them, or none."""
        last, gpu_scene = {name: getattr(self, name) for name in (*parts, "edits")}, None
        try:
            vars(self).update(parts)
            if "shot" in parts and layered(self._all_layers()).image.light >= len(self.shot.lights):
                self.edits = self.edits | {"image.light": 0}
            if self.shot.scene is not self.gpu_scene.scene:
                gpu_scene = GpuScene(self.gpu, self.shot.scene)
            self._apply()
        except ShadowsError:
            vars(self).update(last)
            self._apply()
            if gpu_scene:
                gpu_scene.release()
            raise
        if gpu_scene:
            self._replace_gpu_scene(gpu_scene)

    def rebuild(self) -> None:
        """Draws anew with the shaders and techniques as they now stand, to try them."""
        known, last = flatten(layered([]).model_dump()), self.edits
        self._replace_gpu_scene(GpuScene(self.gpu, self.shot.scene))
        while self.panes:
            self.panes.pop().release()
        try:
            self.edits = {key: value for key, value in last.items() if key in known}
            self._apply()
            self._show(0.0)
        except ShadowsError:
            self.edits = last
            raise

    def adjust(self, **parts: Any) -> None:
        """Changes the shot's `camera`, `lights` or `time`."""
        self.shot = replace(self.shot, **parts)

    def relight(self, lights: Sequence[Light]) -> bool:
        """Replaces the shot's lights. False if they are refused."""
        with self.reporting():
            validate(SceneFile, {"light": lights}, "lights")
            self.replace(shot=self.shot.lit_by(lights))
            return True
        return False

    def open(self, source: str | Path) -> None:
        """Starts to load a scene, model, capture or sky. It takes over in a later `update`."""
        sky = Path(source) if is_sky(source) else None
        request = (
            replace(self.request_for(self.source), sky=sky) if sky else self.request_for(source)
        )
        self.loading = f"Loading {Path(source).name}", 0.0
        self._arriving = request, self._worker.submit(request.load, self._note_progress)

    def request_for(self, source: str | Path) -> Request:
        return Request(source, up=self._ups.get(str(source)), sky=self._skies.get(str(source)))

    def turn_model(self) -> None:
        if not is_model(self.source):
            self.say("This turns a model on its own. In a scene file, give the object an `up`.")
            return
        self._ups[self.source] = "z" if self.shot.scene.file.object[0].up == "y" else "y"
        self.open(self.source)

    def update(self, seconds: float) -> bool:
        """Lets time pass, and draws or refines each pane. False if there was nothing to do."""
        if self._arriving and self._arriving[1].done():
            (request, arrived), self._arriving, self.loading = self._arriving, None, None
            with self.reporting():
                self._adopt(str(request.source), *arrived.result())
                self._skies[self.source] = request.sky
        # The frame after a change of passes differs from the one before in nothing else.
        is_held = self.inspector or (self.lesson and self.lesson.is_waiting)
        if not (self.paused or self.refining or is_held):
            self.shot = self.shot.at(self.shot.time + seconds)
        moved = False
        with self.reporting():  # a user's technique may fail only as it draws
            moved = self._show(seconds)
        if self.lesson:
            self.lesson.update(self.panes, self.gpu_scene, self.shot, self.split)
            if self.lesson.is_over:
                self._end_lesson()
        self._notice_slowness(moved and seconds > _SLOW_SECONDS)
        unfinished = [pane for pane in self.panes if not pane.is_finished]
        if self.judge and (moved or unfinished):
            self.judge.forget()
        if self._advance_inspector():
            return True
        try:
            if unfinished:
                self._sides.refine(unfinished, self.gpu_scene, self.shot, self.slice_seconds)
            elif self.judge and not moved:
                self.judge.update(self.gpu_scene, self.shot, self.panes, self.slice_seconds)
        except ShadowsError as error:  # a scene that is too large for the ray tracer
            self.change({"image.heat_map": False})
            self.say(str(error), is_error=True)
        return moved or bool(unfinished) or bool(self.judge and not self.judge.is_finished)

    def release(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)
        for part in (*self.panes, self.judge, self.lesson, self.inspector, self.gpu_scene):
            if part:
                part.release()

    def _advance_inspector(self) -> bool:
        """It comes before the finished picture. True while it has work left."""
        if not (inspector := self.inspector):
            return False
        pane = self.panes[-1 if inspector.spot and inspector.spot[0] > self.split else 0]
        across, down = self.window_size
        wider = 4 / 3 if pane.settings.half_floats else 1  # by the panel of depths
        width = round(wider * max(min(0.62 * across, 1.1 * down), _LEAST_DIAGRAM_PIXELS))
        try:
            inspector.update(self.gpu_scene, self.shot, pane.settings, width, self.slice_seconds)
        except ShadowsError as error:
            self.close_inspector()
            self.say(str(error), is_error=True)
        return inspector.is_working

    def _show(self, seconds: float) -> bool:
        self._sides.tick += 1
        is_cropped = not (self.magnifying or self.judge)  # those look past the divider
        moved = False
        for pane, columns in zip(self.panes, columns_of(self.settings), strict=True):
            moved |= pane.show(self.gpu_scene, self.shot, seconds, columns, is_cropped)
        return moved

    def _note_progress(self, doing: str, share: float) -> None:
        self.loading = doing, share

    def _notice_slowness(self, was_slow: bool) -> None:
        self._slow_frames = self._slow_frames + 1 if was_slow else 0
        if self._slow_frames == _SLOW_FRAMES and not self.is_slow:
            self.is_slow = True
            self.replace_edits(self.edits)

    def _all_layers(self) -> list[Overrides]:
        return [self.own, *self.layers, (self.edits, "setting")]

    def _apply(self) -> None:
        layers = self._all_layers()
        settings = quality.sized(layers, self.window_size)
        full = sides(settings)
        low = sides(quality.lowered(layers, self.window_size)) if self.is_slow else full
        self._begin_lesson(full)
        while len(self.panes) > len(full):
            self.panes.pop().release()
        self.panes += [Pane(self.gpu, side, self._sides) for side in full[len(self.panes) :]]
        for pane, side, quick in zip(self.panes, full, low, strict=True):
            pane.set_up(side, quality.draft_of(side, quick))
            pane.replan_for_lights(self.shot)
            pane.metered_as = pane.quick.metered_as = full[0]
        if rival := self.rival:
            rival.beside = self.main
            rival.quick.beside = self.main.quick
        if settings.image.heat_map:
            self.judge = self.judge or Judge(self.gpu, full[0])
            self.judge.configure(full[0])
        elif self.judge:
            self.judge.release()
            self.judge = None
        self.settings: Settings = settings

    def _begin_lesson(self, coming: Sequence[Settings]) -> None:
        """If the steps are about to change and nothing else is, notes how the picture stood."""
        now = [pane.settings for pane in self.panes]
        if now == list(coming):
            return
        steps_alone = len(now) == len(coming) and all(
            old.model_copy(update={"flood": new.flood}) == new and old.flood.rule == new.flood.rule
            for old, new in zip(now, coming, strict=True)
        )
        if steps_alone and self.lesson and self.lesson.is_waiting:
            return  # two presses within one frame
        self._end_lesson()
        self._sides.stop()
        if steps_alone and all(pane.is_drawn and pane.settings.on_screen for pane in self.panes):
            self.lesson = FloodLesson(self.panes, self.gpu_scene, self.shot)

    def _end_lesson(self) -> None:
        if self.lesson:
            self.lesson.release()
            self.lesson = None

    def _adopt(self, source: str, shot: Shot, own: Overrides) -> None:
        """Shows a loaded scene. What it sets overrides the changes made in the demo."""
        layered([own])
        edits = {key: value for key, value in self.edits.items() if key not in flatten(own[0])}
        self.replace(own=own, edits=edits, shot=shot, is_slow=self.gpu.is_software)
        self.source, self.loaded, self.shows_markers = source, shot, len(shot.lights) > 1
        self.sources = list(dict.fromkeys([*self.sources, source]))
        self.mistakes.pop("scene", None)
        self._welcome()

    def _replace_gpu_scene(self, gpu_scene: GpuScene) -> None:
        self._end_lesson()
        self.close_inspector()
        for pane in self.panes:
            pane.meters.invalidate()
        self.gpu_scene.release()
        self.gpu_scene = gpu_scene

    def _welcome(self) -> None:
        scene = self.shot.scene
        self.say("\n".join(filter(None, [scene.file.description or scene.name, *scene.notes])))
