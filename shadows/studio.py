"""The Python interface: a scene that stays on the GPU, and its pictures, errors and times."""

import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self, TypedDict, TypeVar, Unpack

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shadows import builtin
from shadows.errors import InputError, ShadowsError, unknown
from shadows.formats.capture import encode
from shadows.formats.in_memory import is_arrays, scene_of
from shadows.formats.request import Request, with_shot_changes
from shadows.gpu import thread
from shadows.gpu.context import headless
from shadows.gpu.scene import GpuScene
from shadows.lab.bench import costs
from shadows.lab.metrics import Truth, indirect_error
from shadows.lab.scoring import tint_truth, transmittance_error, truth_of, visibilities
from shadows.pipeline.composite import plain
from shadows.pipeline.offline import finished
from shadows.pipeline.renderer import Renderer
from shadows.pipeline.truth import scoring_settings, truth_settings
from shadows.scene.camera import Camera
from shadows.scene.description import SceneFile
from shadows.scene.light import Light, each_of
from shadows.scene.scene import Shot
from shadows.settings import Changes, Overrides, Settings, layered, schedule
from shadows.techniques import plugins
from shadows.techniques.setups import setup_layers
from shadows.validation import Table, validate

T = TypeVar("T")


class Choices(TypedDict, total=False):
    """What a picture may be asked for with. None, like an absent one, leaves it as it is."""

    camera: Camera | None
    light: Light | Sequence[Light] | None
    time: float | None
    technique: str | Path | None  # a name, a set-up such as jfa:scene, or a file of your own
    view: str | None
    size: tuple[int, int] | None
    passes: int | None
    settings: Changes | None  # the keys of config.toml, and light.* and camera.*


class _Plain(Table):
    """The choices that are no setting, camera or light."""

    time: float | None = None
    passes: int | None = None
    rounds: int = 1
    settings: dict[str, Any] | None = None


class Picture(np.ndarray[Any, Any]):
    """An array, top row first, that a notebook shows as a picture."""

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False, /) -> Any:
        """What is worked out from it is a plain array or number."""
        return np.asarray(array)[()] if scalar else np.asarray(array)

    def _repr_png_(self) -> bytes | None:
        if self.ndim > 1 and self.shape[2:] in ((), (3,)) and self.dtype.kind == "f":
            return encode(Image.fromarray((self.clip(0, 1) * 255).round().astype("u1")), "png")
        is_color = self.shape[2:] == (3,) and self.dtype == np.uint8
        return encode(Image.fromarray(np.asarray(self)), "png") if is_color else None


class Studio:
    """Keeps a scene loaded between pictures. It may be used from any thread, or from several.

    `scene` is a built-in scene's name, a scene file, a model file or a capture. Or it is one object
    or a list of them, which stand where they are: model files, built-in models, trimesh objects,
    `(vertices, faces)` pairs, or the keys of an [[object]] as a dict. The choices that are made
    here hold for every call, unless the call makes its own.
    """

    def __init__(self, scene: Any = "showcase", **choices: Unpack[Choices]) -> None:
        self._choices, self._held = choices, ExitStack()
        self._truth: tuple[object, Truth, Truth | None] | None = None
        self._renderer: Renderer | None = None
        self._plugins: list[Path] = []
        self._stopping = threading.Event()
        self._finalizer = weakref.finalize(self, thread.submit, self._held.close)
        self._finalizer.atexit = False
        self._call(lambda: self._load(scene))

    def render(self, **choices: Unpack[Choices]) -> Picture:
        """Height × width float32 for `visibility`, × 3 for `transmittance` and `indirect`.

        Any other view gives sRGB bytes.
        """
        pixels = self._call(lambda: self._draw(*self._take(choices)), choices.get("technique"))
        return pixels.view(Picture)

    def errors(self, **choices: Unpack[Choices]) -> dict[str, Any]:
        """`penumbra_error`, `worst_patch`, `rmse` and `ssim`. The next call reuses the truth.

        They are of all lights together. If there are several, `lights` lists those of each.
        With glass there is `transmittance_error` too, and in the `indirect` view `indirect_error`.
        """
        return self._call(lambda: self._errors(*self._take(choices)), choices.get("technique"))

    def timings(self, rounds: int = 5, **choices: Unpack[Choices]) -> dict[str, Any]:
        """The medians of this many frames, under the names of `bench --json`."""
        rounds = validate(_Plain, {"rounds": rounds}, "Studio").rounds

        def timed(shot: Shot, settings: Settings) -> dict[str, Any]:
            (row,) = costs(self._gpu_scene, shot, [plain(settings)], max(rounds, 1), self._progress)
            return {"renderer": self._gpu_scene.gpu.name, **row}

        return self._call(lambda: timed(*self._take(choices)), choices.get("technique"))

    def close(self) -> None:
        """Frees what it holds on the GPU, as leaving a `with` block or dropping it does."""
        if closing := self._finalizer():
            closing.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _repr_png_(self) -> bytes | None:
        return self.render()._repr_png_() if self._finalizer.alive else None

    def _call(self, work: Callable[[], T], technique: object = None) -> T:
        stopping = threading.Event()

        def on_the_gpu() -> T:
            if not self._finalizer.alive:
                raise InputError("this Studio is closed")
            self._stopping = stopping
            with plugins.offering():
                plugins.named(str(technique))  # first, so that it gets its stem as its name
                for path in self._plugins:
                    plugins.offer(path)
                return work()

        future = thread.submit(on_the_gpu)
        try:
            return future.result()
        except KeyboardInterrupt:
            stopping.set()
            future.exception()  # waits, so that the driver is not left in mid-frame
            raise

    def _progress(self, doing: str, share: float) -> None:
        if self._stopping.is_set():
            raise ShadowsError("interrupted")

    def _load(self, scene: Any) -> None:
        layers = _layers(self._choices)
        if isinstance(scene, str | Path) and not builtin.is_builtin(str(scene)):
            self._shot, self._own = Request(scene, Request.of(scene, layers).layers).load()
        else:
            listed = isinstance(scene, list | tuple) and not is_arrays(scene)
            made = scene_of(scene if listed else [scene])
            self._shot, self._own = made.shot(), (made.settings, made.name)
        self.notes = list(self._shot.scene.notes)  # what its files hold that is not shown
        self._plugins = list(plugins.offered().values())
        self._take({})
        self._gpu_scene = self._held.enter_context(GpuScene(headless(), self._shot.scene))

    def _take(self, choices: Choices) -> tuple[Shot, Settings]:
        shot, layers = self._shot, [self._own]
        for own in (self._choices, choices):
            given = {k: v for k in ("camera", "light") if (v := own.get(k)) is not None}
            file = validate(SceneFile, given, "Studio")
            request = Request.of(self._shot.scene.name, _layers(own), _plain(own).time)
            shot = shot if request.time is None else shot.at(request.time)
            shot = replace(shot, camera=file.camera or shot.camera)
            shot = shot.lit_by(each_of(file.light)) if "light" in given else shot
            for shot_changes in request.shot_changes:
                shot = with_shot_changes(shot, *shot_changes)
            layers += request.layers
        return shot, layered(layers)

    def _draw(self, shot: Shot, settings: Settings) -> NDArray[Any]:
        gpu = self._gpu_scene.gpu
        gpu.forget_stale_programs()
        if self._renderer and self._renderer.is_stale:
            self._renderer.configure(settings)
        self._renderer = self._renderer or self._held.enter_context(Renderer(gpu, settings))
        return finished(self._renderer, self._gpu_scene, shot, settings, True, self._progress)

    def _errors(self, shot: Shot, settings: Settings) -> dict[str, Any]:
        draw, true = partial(self._draw, shot), scoring_settings(plain(settings))
        if not self._truth or self._truth[0] != (shot, true):
            known = truth_of(draw, shot, plain(settings))
            self._truth = (shot, true), known, tint_truth(draw, shot, plain(settings), known)
        _, known, tinted = self._truth
        figures = known.figures(visibilities(draw, shot, settings))
        if settings.image.view == "indirect":
            paths = draw(truth_settings(plain(settings)))
            figures["indirect_error"] = indirect_error(draw(settings), paths)
        return figures | transmittance_error(draw, shot, settings, tinted)


def render(scene: Any = "showcase", **choices: Unpack[Choices]) -> NDArray[Any]:
    """One picture from a Studio of its own, as a plain array."""
    with Studio(scene, **choices) as studio:
        return np.asarray(studio.render())


def _plain(choices: Choices) -> _Plain:
    return validate(
        _Plain, {key: choices.get(key) for key in ("time", "passes", "settings")}, "Studio"
    )


def _layers(choices: Choices) -> list[Overrides]:
    if strange := choices.keys() - Choices.__annotations__.keys():
        raise TypeError(unknown("keyword", min(strange), Choices.__annotations__))
    technique, passes = choices.get("technique"), _plain(choices).passes
    named = {
        "image.view": choices.get("view"),
        "image.size": choices.get("size"),
        "flood.steps": None if passes is None else schedule(passes),
    }
    given = {key: value for key, value in named.items() if value is not None}
    setup = [] if technique is None else setup_layers(plugins.named(str(technique)), "render")
    return [(choices.get("settings") or {}, "settings"), *setup, (given, "render")]
