"""The demo's state, and every change to it. It knows no window, so tests can drive it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic
from typing import Any

from shadows.errors import ShadowsError
from shadows.gpu.context import Gpu
from shadows.gpu.passes import Size
from shadows.render.gpu_scene import GpuScene
from shadows.render.renderer import Renderer
from shadows.render.request import Request
from shadows.scene.scene import Shot
from shadows.settings import Changes, Layer, Settings, changed, flatten, layered
from shadows.techniques import BASELINE
from shadows.viewer.judge import Judge
from shadows.viewer.meters import Meters


@dataclass(frozen=True)
class Message:
    """A line on screen, and when it was said."""

    text: str
    is_error: bool
    since: float


class Session:
    """All that the window shows, and the changes that keys and panel can make to it."""

    def __init__(
        self, gpu: Gpu, shot: Shot, own: Layer, layers: Sequence[Layer], window_size: Size
    ) -> None:
        """`own` are the scene's settings, and `layers` the command line's."""
        self.gpu, self.shot = gpu, shot
        self.paused = self.magnifying = self.shows_help = self.closing = False
        self.shows_panel = True
        self.split = 0.5  # the share of the width left of the divider
        self.message: Message | None = None
        self.loading: tuple[str, float] | None = None  # what is being done, and how far it is
        self.rival: Renderer | None = None  # right of the divider
        self.judge: Judge | None = None
        self.meters = Meters(gpu)
        self._own, self._layers, self._window_size = own, layers, window_size
        self._edits: dict[str, Any] = {}  # made in the demo
        self._rival_edits: dict[str, Any] = {"shadow.technique": BASELINE, "xbox.enabled": False}
        self._worker = ThreadPoolExecutor(1)
        self._arriving: Future[tuple[Shot, Layer]] | None = None
        self.main = Renderer(gpu, self._layered(own, {}))
        self.stage = GpuScene(gpu, shot.scene)
        self._welcome()

    @property
    def settings(self) -> Settings:
        return self.main.settings

    @property
    def refining(self) -> bool:
        """Time stands still for the reference, which starts again whenever anything moves."""
        panes = filter(None, (self.main, self.rival))
        return bool(self.judge) or any(pane.plan.technique.progressive for pane in panes)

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
        with self.reporting():
            edits = self._edits | flatten(changes)
            self._configure(self._layered(self._own, edits))
            self._edits = edits
            if announce:
                self.say(", ".join(f"{key} = {value}" for key, value in changes.items()))

    def change_rival(self, changes: Changes) -> None:
        """Shows the split. Its right side has the settings of the left, but for these changes."""
        with self.reporting():
            edits = self._rival_edits | flatten(changes)
            settings = changed(self.settings, edits, "split")
            if self.rival:
                self.rival.configure(settings)
            else:
                self.rival = Renderer(self.gpu, settings)
            self._rival_edits = edits

    def toggle_split(self) -> None:
        if self.rival:
            self.rival.release()
            self.rival = None
        else:
            self.change_rival({})

    def toggle_heat_map(self) -> None:
        if self.judge:
            self.judge.release()
            self.judge = None
        else:
            with self.reporting():
                self.judge = Judge(self.gpu, self.settings)

    def resize(self, window_size: Size) -> None:
        if window_size != self._window_size:
            last, self._window_size = self._window_size, window_size
            try:
                self._configure(self._layered(self._own, self._edits))
            except ShadowsError as error:
                self._window_size = last  # and the picture is stretched
                self.say(str(error), is_error=True)

    def adjust(self, **parts: Any) -> None:
        """Changes the shot's `camera`, `light` or `time`."""
        self.shot = replace(self.shot, **parts)

    def open(self, source: str | Path) -> None:
        """Starts to load a scene, model or capture. It takes over in a later `update`."""
        self.loading = f"Loading {Path(source).name}", 0.0
        self._arriving = self._worker.submit(Request(source).load, self._note_progress)

    def update(self, seconds: float) -> None:
        """Lets time pass, and draws the next frame of each pane."""
        if self._arriving and self._arriving.done():
            arrived, self._arriving, self.loading = self._arriving, None, None
            with self.reporting():
                self._adopt(*arrived.result())
        if not self.paused and not self.refining:
            self.adjust(time=self.shot.time + seconds)
        self.meters.draw(self.main, self.stage, self.shot, seconds)
        if self.rival:
            self.rival.draw(self.stage, self.shot, steady=True)
        if self.judge:
            self.judge.update(self.stage, self.shot, [self.main, self.rival])

    def release(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)
        for part in (self.main, self.rival, self.judge, self.stage, self.meters):
            if part:
                part.release()

    def _note_progress(self, doing: str, share: float) -> None:
        self.loading = doing, share

    def _layered(self, own: Layer, edits: Changes) -> Settings:
        layers = [own, *self._layers, (edits, "setting")]
        if self.gpu.is_software:
            low = layered(layers).viewer.software
            keys = {"viewer.scale": low.scale, "shadow.map_size": low.map_size}
            layers.insert(0, (keys | {"sweep.preset": low.preset}, "viewer.software"))
        settings = layered(layers)
        size = [max(round(side * settings.viewer.scale), 1) for side in self._window_size]
        return changed(settings, {"image.size": size})

    def _configure(self, settings: Settings) -> None:
        """All panes take the settings, or none does."""
        last = self.settings
        try:
            self._apply(settings)
        except ShadowsError:
            self._apply(last)
            raise

    def _apply(self, settings: Settings) -> None:
        self.main.configure(settings)
        if self.rival:
            self.rival.configure(changed(settings, self._rival_edits, "split"))
        if self.judge:
            self.judge.configure(settings)
        self.meters.invalidate()

    def _adopt(self, shot: Shot, own: Layer) -> None:
        """Shows a loaded scene. What it sets overrides the changes made in the demo."""
        layered([own])
        edits = {key: value for key, value in self._edits.items() if key not in flatten(own[0])}
        stage = GpuScene(self.gpu, shot.scene)
        try:
            self._configure(self._layered(own, edits))
        except ShadowsError:
            stage.release()
            raise
        self.stage.release()
        self.stage, self.shot, self._own, self._edits = stage, shot, own, edits
        self._welcome()

    def _welcome(self) -> None:
        scene = self.shot.scene
        self.say("\n".join(filter(None, [scene.file.description or scene.name, *scene.notes])))
