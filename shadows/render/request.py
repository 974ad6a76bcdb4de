"""What a user asks to see: a scene, model or capture, and the settings laid over it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from shadows.errors import InputError
from shadows.limits import MAX_SECONDS
from shadows.render.capture import is_capture, read_capture
from shadows.scene.scene import Progress, Shot, load_scene, quietly
from shadows.settings import Layer, Settings, layered


@dataclass(frozen=True)
class Request:
    """Something to open, and the layers of settings to lay over its own."""

    source: str | Path = "showcase"
    layers: Sequence[Layer] = ()
    time: float | None = None  # None is 0, or a capture's own

    def __post_init__(self) -> None:
        layered(self.layers)  # so that a bad setting is refused before a slow model loads
        if self.time is not None and not abs(self.time) <= MAX_SECONDS:
            raise InputError(f"time: must be within ±{MAX_SECONDS:g} seconds (got {self.time})")

    def load(self, progress: Progress = quietly) -> tuple[Shot, Layer]:
        """The shot, and the settings that came with it."""
        if is_capture(self.source):
            capture = read_capture(Path(self.source))
            shot, own = capture.load_shot(progress), capture.record.settings
        else:
            scene = load_scene(self.source, progress)
            shot, own = scene.shot(), scene.settings
        if self.time is not None:
            shot = replace(shot, time=self.time)
        return shot, (own, f"{self.source}: settings")

    def open(self, progress: Progress = quietly) -> tuple[Shot, Settings]:
        shot, own = self.load(progress)
        return shot, layered([own, *self.layers])
