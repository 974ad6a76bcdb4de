"""Rendering without a window, to arrays."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from numpy.typing import NDArray

from shadows.gpu.context import headless
from shadows.gpu.scene import GpuScene
from shadows.render.composite import composite, is_composite
from shadows.render.renderer import Renderer
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Settings


@contextmanager
def studio(shot: Shot, settings: Settings) -> Iterator[tuple[Renderer, GpuScene]]:
    """A headless renderer and the shot's scene on the GPU, both released afterwards."""
    gpu = headless()
    gpu.forget_stale_programs()
    with gpu.context, Renderer(gpu, settings) as renderer, GpuScene(gpu, shot.scene) as gpu_scene:
        yield renderer, gpu_scene


def finished(
    renderer: Renderer,
    gpu_scene: GpuScene,
    shot: Shot,
    settings: Settings,
    exact: bool,
    progress: Progress = quietly,
) -> NDArray[Any]:
    """The whole picture, top row first; if `exact`, the visibility view gives its floats."""
    floats = exact and settings.image.view == "visibility"
    if is_composite(settings):
        return composite(gpu_scene, shot, settings, floats, progress=progress)
    if settings != renderer.settings:
        renderer.configure(settings)
    renderer.complete(gpu_scene, shot, progress)
    return renderer.read_visibility() if floats else renderer.read_picture()


def pictures(
    takes: Sequence[tuple[Shot, Settings]], exact: bool, progress: Progress = quietly
) -> Generator[NDArray[Any], None, None]:
    """A picture of each shot of one scene, drawn when it is asked for."""
    with studio(*takes[0]) as parts:
        for number, take in enumerate(takes):
            progress(f"Drawing frame {number + 1} of {len(takes)}", number / len(takes))
            yield finished(*parts, *take, exact, progress if len(takes) == 1 else quietly)
