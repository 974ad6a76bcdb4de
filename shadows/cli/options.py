"""The options that the commands share, and how they become layers of settings."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from shadows.errors import InputError, unknown
from shadows.formats.request import Request, read_settings
from shadows.scene.description import UP_AXES
from shadows.settings import BACKENDS, PRESETS, VIEWS, Overrides, schedule
from shadows.techniques import TECHNIQUES, plugins
from shadows.techniques.setups import setup_layers

_KEYS = {
    "steps": "flood.steps",
    "preset": "sweep.preset",
    "view": "image.view",
    "size": "image.size",
    "map_size": "shadow.map_size",
    "xbox": "xbox.enabled",
    "backend": "image.backend",
}

Passes = Annotated[int | None, Option(help="The 1+JFA schedule of this many passes.")]


@dataclass(frozen=True)
class Options:
    """The options that every command takes."""

    technique: Annotated[
        str | None,
        Option(
            help=f"{', '.join(TECHNIQUES)}, a set-up such as jfa:scene, or a .glsl or .py file."
        ),
    ] = None
    steps: Annotated[str | None, Option(help="The flood's step lengths, as in 1,4,2,1.")] = None
    preset: Annotated[str | None, Option(help=f"Of jfa-sweep: {', '.join(PRESETS)}")] = None
    view: Annotated[str | None, Option(help=", ".join(VIEWS))] = None
    size: Annotated[str | None, Option(metavar="WxH", help="The picture's size.")] = None
    map_size: Annotated[int | None, Option(help="The shadow map's side, in texels.")] = None
    time: Annotated[float | None, Option(help="The animation's time, in seconds.")] = None
    up: Annotated[str | None, Option(help="y or z: what is up in a model on its own.")] = None
    sky: Annotated[Path | None, Option(help="A .hdr or .exr that lights the scene.")] = None
    xbox: Annotated[bool | None, Option(help="Run under the Xbox 360's limits.")] = None
    backend: Annotated[str | None, Option(help=", ".join(BACKENDS))] = None
    config: Annotated[Path | None, Option(help="A file of settings, like config.toml.")] = None
    set: Annotated[
        list[str] | None,
        Option(metavar="SECTION.KEY=VALUE", help="One setting, or light.KEY or camera.KEY."),
    ] = None

    plugin: Annotated[
        list[Path] | None, Option(help="A technique's file, to offer without choosing it.")
    ] = None

    def layers(self, passes: int | None = None) -> list[Overrides]:
        """The file, then each --set, then the named options."""
        layers: list[Overrides] = []
        shot_changes: dict[str, str] = {}
        if self.config:
            layers.append(read_settings(self.config))
        for assignment in self.set or ():
            key, equals, value = assignment.partition("=")
            if not equals:
                raise InputError(f"--set: write section.key=value (got {assignment!r})")
            layer = {key.strip(): value.strip().strip("\"'")}
            if key.lower().strip().startswith(("light.", "camera.")):
                shot_changes |= layer  # together, as a position may make sense only with its target
            else:
                layers.append((layer, "--set"))
        if shot_changes:
            layers.append((shot_changes, "--set"))
        if self.technique is not None:
            layers += setup_layers(plugins.named(self.technique), "--technique")
        for name, key in _KEYS.items():
            if (given := getattr(self, name)) is not None:
                layers.append(({key: given}, f"--{name.replace('_', '-')}"))
        if passes is not None:
            if self.steps is not None:
                raise InputError("--passes and --steps both set the flood's steps; give only one")
            layers.append(({"flood.steps": schedule(passes)}, "--passes"))
        return layers

    def request(self, scene: str, passes: int | None = None) -> Request:
        for path in self.plugin or ():
            plugins.offer(path)
        if self.technique:  # before a settings file that names it
            plugins.named(self.technique)
        if self.up is not None and self.up.lower() not in UP_AXES:
            raise InputError(f"--up: {unknown('axis', self.up, UP_AXES)}")
        request = Request.of(scene, self.layers(passes), self.time)
        return replace(request, up=self.up and self.up.lower(), sky=self.sky)


def whole_numbers(option: str, text: str, form: str) -> list[int]:
    """As many as the `form` has names."""
    if not re.fullmatch(",".join([r"\s*\d{1,9}\s*"] * len(form.split(","))), text):
        raise InputError(f"{option}: write {form} in whole pixels (got {text!r})")
    return [int(each) for each in text.split(",")]


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer each field of Options in place of the command's first parameter."""
    shared = inspect.signature(Options).parameters
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        command(Options(**{name: given.pop(name) for name in shared}), **given)

    vars(gathered)["__signature__"] = inspect.Signature([*own, *shared.values()])
    return gathered
