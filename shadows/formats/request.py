"""What a user asks to see: a scene, model or capture, and the settings laid over it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from shadows.errors import InputError
from shadows.files import locate, read_toml
from shadows.formats.capture import is_capture, read_capture
from shadows.formats.scenes import is_model, load_scene
from shadows.formats.skies import under_sky
from shadows.limits import MAX_SECONDS
from shadows.scene.description import SceneFile
from shadows.scene.light import KINDS, Lamp, Light, each_of
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Changes, Overrides, Settings, flatten, layered
from shadows.settings.migration import migrated
from shadows.techniques.plugins import with_names
from shadows.validation import validate

_SHOT_SECTIONS = ("light", "camera")
_LIGHT_KEY = re.compile(r"light\.(?:(\d{1,9})\.)?(.+)")  # light.radius, or light.2.radius


def read_settings(path: Path) -> Overrides:
    return migrated(read_toml(locate(Path(), str(path)))), path


def split_layer(layer: Overrides) -> tuple[Overrides, Overrides]:
    """The layer's settings, and its changes to the light and the camera."""
    changes, source = layer
    shot_changes = {
        k: v for k, v in changes.items() if k.lower().partition(".")[0] in _SHOT_SECTIONS
    }
    return ({k: v for k, v in changes.items() if k not in shot_changes}, source), (
        shot_changes,
        source,
    )


def with_shot_changes(shot: Shot, changes: Changes, source: object) -> Shot:
    """The shot with these keys of its light and its camera changed."""
    if not changes:
        return shot
    flat, camera = flatten(changes), shot.camera.model_dump()
    own: list[dict[str, Any]] = [{} for _ in shot.lights]
    for key, value in flat.items():
        if named := _LIGHT_KEY.fullmatch(key):
            shot.check_light(int(named[1] or 0), f"{source}: {key}")
            own[int(named[1] or 0)][named[2]] = value
        elif key == "light":
            raise InputError(
                f"{source}: light: change keys, as in light.1.radius; [[light]] is for scene files"
            )
        else:
            camera[key.partition(".")[2]] = value
    lights = list(map(_relit, shot.lights, own))
    tables = {"light": lights if lights[1:] else lights[0], "camera": camera}
    file = validate(SceneFile, tables, source)
    return replace(shot, camera=file.camera or shot.camera).lit_by(each_of(file.light))


def _relit(light: Light, changes: dict[str, Any]) -> dict[str, Any]:
    """The light's table with these keys changed. Another kind keeps the keys that it also has."""
    kind = KINDS.get(str(changes.get("kind", light.kind)).strip().lower(), Lamp)
    table = light.model_dump(include=set(kind.model_fields))
    for key, value in changes.items():
        name, _, inner = key.partition(".")
        table[name] = (
            (table.get(name) or {}) | {inner: value} if inner and name == "swing" else value
        )
    return table


@dataclass(frozen=True)
class Request:
    """Something to open, and the layers of settings to lay over its own."""

    source: str | Path = "showcase"
    layers: Sequence[Overrides] = ()
    time: float | None = None  # None is 0, or a capture's own
    shot_changes: Sequence[Overrides] = ()  # changes of `light.*` and `camera.*`
    up: str | None = None  # the axis that is up in a model on its own; None goes by its shape
    sky: Path | None = None  # an image that lights it

    @classmethod
    def of(
        cls, source: str | Path, layers: Sequence[Overrides], time: float | None = None
    ) -> "Request":
        """From layers in which settings and the keys of the light and the camera are mixed.

        A layer's source is a Path if it is a file. The techniques that the layers name are offered.
        """
        layers = [(with_names(c, s if isinstance(s, Path) else None), s) for c, s in layers]
        settings, shot_changes = zip(*map(split_layer, layers), strict=True) if layers else ((), ())
        return cls(source, settings, time, shot_changes)

    def __post_init__(self) -> None:
        # Refuses a bad setting before a slow model loads, unless the scene may bring its technique.
        known = Settings.known_keys()
        for changes, source in self.layers:
            with suppress(ValueError):
                flat = flatten(changes).items()
                changes = {k: v for k, v in flat if k.partition(".")[0] in known}
            layered([(changes, source)])
        if self.time is not None and not abs(self.time) <= MAX_SECONDS:
            raise InputError(f"time: must be within ±{MAX_SECONDS:g} seconds (got {self.time})")

    def load(self, progress: Progress = quietly) -> tuple[Shot, Overrides]:
        """The shot, and the settings that came with it."""
        if self.up and not is_model(self.source):
            raise InputError(
                f"{self.source}: --up is for a model on its own; an [[object]] has `up`"
            )
        if is_capture(self.source):
            capture = read_capture(Path(self.source))
            own, shot = capture.own_settings(), capture.load_shot(progress)
        else:
            scene = load_scene(self.source, progress, self.up)
            shot, own = scene.shot(), dict(with_names(migrated(scene.settings), Path(self.source)))
        if self.sky:
            shot = under_sky(shot, self.sky)
            if layered([(own, self.source)]).look.ambient_level > 1:  # it made up for a dim sky
                own = flatten(own) | {"look.ambient_level": 1}
        if self.time is not None:
            shot = shot.at(self.time)
        for changes, source in self.shot_changes:
            shot = with_shot_changes(shot, changes, source)
        return shot, (own, f"{self.source}: settings")

    def open(self, progress: Progress = quietly) -> tuple[Shot, Settings]:
        shot, own = self.load(progress)
        return shot, layered([own, *self.layers])
