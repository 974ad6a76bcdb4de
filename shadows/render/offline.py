"""Rendering without a window, to arrays and to files."""

import io
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shadows.errors import InputError
from shadows.files import check_writable, write_bytes
from shadows.gpu.context import headless
from shadows.limits import MAX_ANIMATION_PIXELS
from shadows.render.animated import WRITERS, Reel
from shadows.render.capture import encode, is_capture, write_capture
from shadows.render.composite import composite, is_composite
from shadows.render.gpu_scene import GpuScene
from shadows.render.renderer import Renderer
from shadows.render.work import finish
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Settings

_STILL_KINDS = (".jpg", ".jpeg", ".png", ".npy")
_ANIMATED_KINDS = (*WRITERS, ".npy")
_FRAMES_PER_SECOND = 20


@contextmanager
def studio(shot: Shot, settings: Settings) -> Iterator[tuple[Renderer, GpuScene]]:
    """A headless renderer and the shot's scene on the GPU, both released afterwards."""
    gpu = headless()
    gpu.forget_stale_programs()
    with gpu.context, Renderer(gpu, settings) as renderer, GpuScene(gpu, shot.scene) as stage:
        yield renderer, stage


def finished(
    renderer: Renderer,
    stage: GpuScene,
    shot: Shot,
    settings: Settings,
    exact: bool,
    progress: Progress = quietly,
) -> NDArray[Any]:
    """The whole picture, top row first; if `exact`, the visibility view gives its floats."""
    floats = exact and settings.image.view == "visibility"
    if is_composite(settings):
        return finish(composite(stage.gpu, stage, shot, settings, floats, progress=progress))
    if settings != renderer.settings:
        renderer.configure(settings)
    renderer.complete(stage, shot, progress)
    return renderer.read_visibility() if floats else renderer.read_picture()


def pictures(
    takes: Sequence[tuple[Shot, Settings]], exact: bool, progress: Progress = quietly
) -> Generator[NDArray[Any], None, None]:
    """A picture of each shot of one scene, drawn when it is asked for."""
    with studio(*takes[0]) as parts:
        for number, take in enumerate(takes):
            progress(f"Drawing frame {number + 1} of {len(takes)}", number / len(takes))
            yield finished(*parts, *take, exact, progress if len(takes) == 1 else quietly)


def draw(
    shots: Sequence[Shot], settings: Settings, exact: bool, progress: Progress = quietly
) -> list[NDArray[Any]]:
    return list(pictures([(shot, settings) for shot in shots], exact, progress))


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
    elif is_capture(path):
        write_capture(path, frame, shot, settings)
    else:
        write_bytes(path, encode(Image.fromarray(frame), "jpeg", quality=93, subsampling=0))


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
    if path.suffix.lower() == ".npy":
        _write_array(path, np.stack(draw(shots, settings, True, progress)))
        return
    with closing(pictures([(shot, settings) for shot in shots], False, progress)) as frames:
        reel = Reel(settings.image.size, len(shots), _FRAMES_PER_SECOND, exact=True)
        reel.write(path, map(Image.fromarray, frames))


def _write_array(path: Path, array: NDArray[Any]) -> None:
    file = io.BytesIO()
    np.save(file, array)
    write_bytes(path, file.getvalue())
