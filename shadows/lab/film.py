"""A film: time, the camera and any setting, moving from key to key."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw
from scipy.interpolate import CubicSpline, PchipInterpolator

from shadows.errors import InputError, unknown
from shadows.formats.animation import Reel
from shadows.formats.request import split_layer, with_shot_changes
from shadows.lab.film_errors import FilmErrors
from shadows.lab.lettering import width_of, write
from shadows.lab.setups import parse_setups
from shadows.pipeline.composite import Compositor, plain
from shadows.pipeline.offline import on_the_gpu
from shadows.scene.camera import Camera
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Settings, changed, flatten, schedule

Take = tuple[Shot, Settings]
MOST_SETUPS = 4
_PASSES = "passes"
_PLACEHOLDER = re.compile(r"\{([\w.-]+)\}")


@dataclass(frozen=True)
class Script:
    """What happens. Keys, cameras and captions are each spread evenly over the film."""

    seconds: float
    fps: float
    orbit_degrees: float = 0.0
    cameras: Sequence[Camera] = ()
    keys: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by setting, as for --set
    captions: Sequence[str] = ()
    still: bool = False  # whether the scene's own time stands still
    setups: Sequence[str] = ()  # to show side by side

    @property
    def count(self) -> int:
        return max(round(self.seconds * self.fps), 1)


def film(
    path: Path,
    shot: Shot,
    settings: Settings,
    script: Script,
    progress: Progress = quietly,
    errors: Path | None = None,
) -> None:
    """Also writes each frame's `errors` to that table, and their plot beside it."""
    labels = list(_panels(script, settings))
    if len(labels) > MOST_SETUPS:
        raise InputError(f"--techniques: a film shows at most {MOST_SETUPS} set-ups")
    across = 2 if len(labels) == MOST_SETUPS else len(labels)
    width, height = settings.image.size
    size = across * width, len(labels) // across * height
    reel = Reel(size, script.count, script.fps)
    reel.check(path)
    takes = storyboard((shot, settings), script)
    captions = [_caption(script, number, take) for number, take in enumerate(takes)]

    with ExitStack() as held:
        gpu_scene = held.enter_context(on_the_gpu(shot))
        compositors = [held.enter_context(Compositor(gpu_scene, moving=True)) for _ in labels]
        judge = held.enter_context(FilmErrors(gpu_scene, labels))

        def frame(number: int) -> Image.Image:
            progress(f"Drawing frame {number + 1} of {len(takes)}", number / len(takes))
            now, base = takes[number]
            panels = dict(zip(labels, _panels(script, base).values(), strict=True))
            # The panels come first: drawing one refuses a size that is past the limit.
            drawn = [compositors[n].picture(now, own) for n, own in enumerate(panels.values())]
            whole = Image.new("RGB", size)
            for place, (label, pixels) in enumerate(zip(labels, drawn, strict=True)):
                title = label if script.setups else ""
                panel = _captioned(Image.fromarray(pixels), title, at_top=True)
                whole.paste(panel, (place % across * width, place // across * height))
            if errors:
                judge.add(now, base, panels)
            return _captioned(whole, captions[number])

        frames = map(frame, range(len(takes)))
        reel.write(path, frames, lambda: judge.files(errors) if errors else {})


def _panels(script: Script, base: Settings) -> dict[str, Settings]:
    """The settings of each picture in a frame, by its label."""
    same_size = {"image.size": base.image.size}
    setups = parse_setups(script.setups, plain(base))
    return {s.label: changed(s.settings, same_size) for s in setups} or {base.technique: base}


def storyboard(first: Take, script: Script) -> list[Take]:
    """Every frame's shot and settings, so that a bad key is refused before any is drawn."""
    keys = {
        key: [_facts(_with(first, {key: each})).get(key, each) for each in written]
        for key, written in script.keys.items()
    }
    if "image.size" in keys:
        raise InputError("--animate: image.size: all frames of a film have one size")
    cameras = [[*c.position, *c.target, c.fov_degrees] for c in script.cameras]
    takes = []
    for number in range(script.count):
        share = number / script.count
        along = number / max(script.count - 1, 1)
        changes = {key: _between(values, share, along) for key, values in keys.items()}
        if cameras:
            x, y, z, *target, fov = _on_a_spline(cameras, along)
            on_path = {
                "position": (x, y, z),
                "target": target,
                "fov_degrees": min(max(fov, 1), 170),
                "follows": None,
            }
            changes = flatten({"camera": on_path}) | changes
        shot, settings = _with(first, changes)
        if script.orbit_degrees:  # a whole turn loops without a repeated frame
            shot = replace(shot, camera=shot.camera.orbited(script.orbit_degrees * share, 0))
        time = shot.time + (0 if script.still else number / script.fps)
        takes.append((shot.at(time), settings))
    return takes


def _between(values: Sequence[Any], share: float, along: float) -> Any:
    """Numbers glide from key to key, and points follow a curve. All else holds for its share."""
    first = values[0]
    if isinstance(first, tuple) and isinstance(first[0], float):
        return _on_a_spline(values, along, within=True)
    if type(first) is float:
        return float(np.interp(along, np.linspace(0, 1, len(values)), values))
    if type(first) is int:
        # Each whole number on the way gets an equal share.
        ends = np.cumsum([0, *np.maximum(np.abs(np.diff(values)), 1)])
        return round(float(np.interp(int(share * (ends[-1] + 1)), ends, values)))
    return values[int(share * len(values))]


def _on_a_spline(points: Sequence[Sequence[float]], along: float, within: bool = False) -> Any:
    """A curve that stays `within` its keys can leave no setting's range."""
    if len(points) == 1:
        return points[0]
    kind = PchipInterpolator if within else CubicSpline
    point = kind(np.linspace(0, 1, len(points)), points)(along)
    return (point.clip(np.min(points, 0), np.max(points, 0)) if within else point).tolist()


def _with(take: Take, changes: Mapping[str, Any]) -> Take:
    changes = dict(changes)
    if (count := changes.pop(_PASSES, None)) is not None:
        if not str(count).isdecimal():
            raise InputError(f"--animate: passes: must be whole numbers (got {count!r})")
        changes["flood.steps"] = schedule(int(count))
    own, shot_changes = split_layer((changes, "--animate"))
    return with_shot_changes(take[0], *shot_changes), changed(take[1], *own) if own[0] else take[1]


def _facts(take: Take) -> dict[str, Any]:
    shot, settings = take
    lights = {f"light.{number}": light.model_dump() for number, light in enumerate(shot.lights)}
    seen = {"camera": shot.camera.model_dump(), "light": shot.light.model_dump(), **lights}
    own = {_PASSES: len(settings.flood.steps), "technique": settings.technique, "time": shot.time}
    return flatten(settings.model_dump() | seen | own)


def _caption(script: Script, number: int, take: Take) -> str:
    def filled(match: re.Match[str]) -> str:
        facts = _facts(take)
        if (key := match[1].lower()) not in facts:
            raise InputError(f"--caption: {unknown('setting', key, facts)}")
        return f"{facts[key]:.3g}" if isinstance(facts[key], float) else str(facts[key])

    captions = script.captions or [""]
    return _PLACEHOLDER.sub(filled, captions[number * len(captions) // script.count])


def _captioned(image: Image.Image, text: str, at_top: bool = False) -> Image.Image:
    if not text:
        return image
    pen, size = ImageDraw.Draw(image, "RGBA"), max(image.height // 24, 10)
    size = max(min(size, int(0.9 * size * image.width / width_of(text, size))), 6)
    width = width_of(text, size)
    left, top = (image.width - width) / 2, 0.8 * size if at_top else image.height - 2.4 * size
    card = left - size / 2, top - size / 4, left + width + size / 2, top + 1.5 * size
    pen.rounded_rectangle(card, size / 3, "#14171ce6")
    write(pen, (left, top), text, "white", size)
    return image
