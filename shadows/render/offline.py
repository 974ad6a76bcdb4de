"""Rendering without a window, to arrays and to files."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shadows.errors import InputError
from shadows.files import check_writable, write_bytes
from shadows.gpu.context import headless
from shadows.limits import MAX_ANIMATION_PIXELS
from shadows.render.capture import encode, write_capture
from shadows.render.composite import composite, is_composite
from shadows.render.gpu_scene import GpuScene
from shadows.render.renderer import Renderer
from shadows.render.request import Request
from shadows.render.work import finish
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Changes, Settings, schedule

_STILL_KINDS = (".png", ".npy")
_ANIMATED_KINDS = (".gif", ".webp", *_STILL_KINDS)
_FRAME_MILLISECONDS = 50


def render(
    scene: str | Path = "showcase",
    *,
    technique: str | None = None,
    view: str | None = None,
    size: tuple[int, int] | None = None,
    passes: int | None = None,
    time: float | None = None,
    settings: Changes | None = None,
) -> NDArray[Any]:
    """One frame of a built-in scene, a scene file, a model or a capture, top row first.

    The `visibility` view gives height × width float32, and the others height × width × 3 sRGB
    bytes. `settings` takes the keys of config.toml, such as `{"xbox.enabled": True}`.
    """
    named = {
        "shadow.technique": technique,
        "image.view": view,
        "image.size": size,
        "flood.steps": None if passes is None else schedule(passes),
    }
    given = {key: value for key, value in named.items() if value is not None}
    shot, chosen = Request.of(scene, [(settings or {}, "settings"), (given, "render")], time).open()
    return draw([shot], chosen, exact=True)[0]


@contextmanager
def studio(shot: Shot, settings: Settings) -> Iterator[tuple[Renderer, GpuScene]]:
    """A headless renderer and the shot's scene on the GPU, both released afterwards."""
    gpu = headless()
    with gpu.context, Renderer(gpu, settings) as renderer, GpuScene(gpu, shot.scene) as stage:
        yield renderer, stage


def draw(
    shots: Sequence[Shot], settings: Settings, exact: bool, progress: Progress = quietly
) -> list[NDArray[Any]]:
    """A picture of each shot of one scene; if `exact`, the visibility view gives its floats."""
    frames: list[NDArray[Any]] = []
    floats = exact and settings.image.view == "visibility"
    with studio(shots[0], settings) as (renderer, stage):
        for shot in shots:
            progress("Drawing", len(frames) / len(shots))
            if is_composite(settings):
                work = composite(renderer.gpu, stage, shot, settings, floats, progress=progress)
                frames.append(finish(work))
                continue
            renderer.complete(stage, shot, progress)
            frames.append(renderer.read_visibility() if floats else renderer.read_picture())
    return frames


def check_output(path: Path, animated: bool) -> None:
    kinds = _ANIMATED_KINDS if animated else _STILL_KINDS
    if path.suffix.lower() not in kinds:
        raise InputError(f"{path}: the output's name must end in {' or '.join(kinds)}")
    check_writable(path)


def save_still(path: Path, shot: Shot, settings: Settings, progress: Progress = quietly) -> None:
    exact = path.suffix.lower() == ".npy"
    (frame,) = draw([shot], settings, exact, progress)
    if exact:
        _write_array(path, frame)
    else:
        write_capture(path, frame, shot, settings)


def turning_light(shot: Shot, frames: int, degrees: float) -> list[Shot]:
    """The shot with its lights turned further in each frame, and all else held still."""
    return [shot.with_lights_turned(degrees * number) for number in range(frames)]


def save_animation(
    path: Path, shots: Sequence[Shot], settings: Settings, progress: Progress = quietly
) -> None:
    pixels = len(shots) * settings.image.size[0] * settings.image.size[1]
    if pixels > MAX_ANIMATION_PIXELS:
        raise InputError(
            f"frames: {pixels:,} pixels are past the limit of {MAX_ANIMATION_PIXELS:,}"
        )
    kind = path.suffix.lower().removeprefix(".")
    frames = draw(shots, settings, kind == "npy", progress)
    if kind == "npy":
        _write_array(path, np.stack(frames))
        return
    images = [Image.fromarray(frame) for frame in frames]
    if kind == "gif":  # one palette and no dither, or the format would add flicker of its own
        palette = images[0].quantize()
        images = [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images]
    options = {"duration": _FRAME_MILLISECONDS, "loop": 0, "lossless": True}
    write_bytes(path, encode(images[0], kind, save_all=True, append_images=images[1:], **options))


def _write_array(path: Path, array: NDArray[Any]) -> None:
    file = io.BytesIO()
    np.save(file, array)
    write_bytes(path, file.getvalue())
