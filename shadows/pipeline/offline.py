"""Rendering without a window, to arrays."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from numpy.typing import NDArray

from shadows.gpu.context import headless
from shadows.gpu.scene import GpuScene
from shadows.pipeline.composite import Compositor, composite, is_composite
from shadows.pipeline.renderer import Renderer
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import EXACT_VIEWS, Settings


@contextmanager
def studio(
    shot: Shot, settings: Settings, moving: bool = False
) -> Iterator[tuple[Renderer, GpuScene]]:
    """A headless renderer and the shot's scene on the GPU, both released afterwards."""
    with on_the_gpu(shot) as gpu_scene, Renderer(gpu_scene.gpu, settings, moving) as renderer:
        yield renderer, gpu_scene


def finished(
    renderer: Renderer,
    gpu_scene: GpuScene,
    shot: Shot,
    settings: Settings,
    exact: bool,
    progress: Progress = quietly,
) -> NDArray[Any]:
    """The whole picture, top row first; if `exact`, a view of fractions gives its floats."""
    floats = exact and settings.image.view in EXACT_VIEWS
    if is_composite(settings):
        return composite(gpu_scene, shot, settings, exact=floats, progress=progress)
    if settings != renderer.settings:
        renderer.configure(settings)
    renderer.complete(gpu_scene, shot, progress)
    return renderer.read_fractions() if floats else renderer.read_picture()


@contextmanager
def on_the_gpu(shot: Shot) -> Iterator[GpuScene]:
    gpu = headless()
    gpu.forget_stale_programs()
    with gpu.context, GpuScene(gpu, shot.scene) as gpu_scene:
        yield gpu_scene


def pictures(
    takes: Sequence[tuple[Shot, Settings]],
    exact: bool,
    progress: Progress = quietly,
    moving: bool = False,
) -> Generator[NDArray[Any], None, None]:
    """A picture of each shot of one scene, drawn when it is asked for. They may be `moving`."""
    with on_the_gpu(takes[0][0]) as gpu_scene, Compositor(gpu_scene, moving) as compositor:
        for number, (shot, settings) in enumerate(takes):
            progress(f"Drawing frame {number + 1} of {len(takes)}", number / len(takes))
            floats, own = (
                exact and settings.image.view in EXACT_VIEWS,
                quietly if takes[1:] else progress,
            )
            yield compositor.picture(shot, settings, floats, progress=own)
