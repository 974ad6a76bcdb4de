"""Tries a driver: small scenes with answers in closed form, through every technique and backend."""

import platform
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shadows import __version__
from shadows.errors import ShadowsError
from shadows.formats.scenes import build_scene
from shadows.gpu.context import Gpu, headless
from shadows.gpu.scene import GpuScene
from shadows.lab.bench import time_frame
from shadows.pipeline.renderer import Renderer
from shadows.scene.description import SceneFile
from shadows.scene.light import Light, Point, Rect, Spot, Sun
from shadows.scene.model import linear
from shadows.scene.scene import Progress, Shot, quietly
from shadows.scene.transforms import Array
from shadows.settings import Settings, changed, layered
from shadows.techniques import TECHNIQUES

# A roof covers x < 0, at half the lamps' height. So a penumbra is as wide as its lamp.
_ROOF, _RADIUS, _HALF_WIDTH, _SIZE = 3.0, 0.3, 0.45, (180, 36)
_X = (np.arange(_SIZE[0]) + 0.5 - _SIZE[0] / 2) * 2 * _HALF_WIDTH / _SIZE[0]
_ALBEDO = 0.7  # of the built-in floor
_MOST_ERROR = 0.035  # in the mean; a hard edge in place of a soft one errs by 0.14
_SETTINGS = {
    "image.size": _SIZE,
    "image.tone_map": False,
    "shadow.map_size": 512,
    "shadow.distance": 100,
    "reference.samples": 48,
    "raytraced.samples": 48,
    "fog.density": 0,
    "look.ambient_level": 0,
    "look.specular": False,
}


def _of_a_disc(t: Array) -> Array:
    t = t.clip(-1, 1)
    return np.array(0.5 + (t * np.sqrt(1 - t * t) + np.arcsin(t)) / np.pi)


def _cases() -> dict[str, tuple[Light, Array]]:
    """Each light, and the part of it that the floor sees along x."""
    above: dict[str, Any] = {"position": (0, 2 * _ROOF, 0), "target": (0, 0, 0)}
    sun = Sun(direction=(0, -1, 0), color=(1, 1, 1), intensity=1)
    disc = _of_a_disc(_X / _RADIUS)
    return {
        "edge": (sun.resized(0), np.heaviside(_X, 0.5)),
        "sun": (sun.resized(2 * np.degrees(np.arctan(_RADIUS / _ROOF))), disc),
        "spot": (Spot(radius=_RADIUS, **above), disc),
        "point": (Point(radius=_RADIUS, position=above["position"]), disc),
        "rect": (Rect(size=(2 * _RADIUS, 0.2), **above), (0.5 + _X / _RADIUS / 2).clip(0, 1)),
    }


class Result(NamedTuple):
    """How one technique did on one backend."""

    label: str
    errors: dict[str, float]
    milliseconds: float
    fault: str

    @property
    def passed(self) -> bool:
        return not self.fault and all(error < _MOST_ERROR for error in self.errors.values())


@dataclass(frozen=True)
class Report:
    """The driver, and every result."""

    facts: dict[str, str]
    results: Sequence[Result]

    @property
    def passed(self) -> bool:
        return all(result.passed for result in self.results)

    def text(self) -> str:
        columns = [*_cases(), "shaded"]
        lines = [f"{name}: {fact}" for name, fact in self.facts.items()]
        lines += ["", f"{'mean error':22}{''.join(f'{each:>8}' for each in columns)}{'ms':>8}"]
        for result in self.results:
            errors = (f"{result.errors[c]:.4f}" if c in result.errors else "-" for c in columns)
            verdict = "ok" if result.passed else f"FAILED {result.fault}".strip()
            cells = "".join(f"{each:>8}" for each in errors)
            lines.append(f"{result.label:22}{cells}{result.milliseconds:8.1f}  {verdict}")
        failed = sum(not result.passed for result in self.results)
        verdict = f"{failed} of {len(self.results)} failed" if failed else "All passed"
        return "\n".join([*lines, "", f"{verdict}. The limit is {_MOST_ERROR}."])


def run(techniques: Sequence[str] | None = None, progress: Progress = quietly) -> Report:
    gpu = headless()
    roof = {"model": "builtin:box", "position": (-2, _ROOF, 0), "scale": (4, 1e-3, 8)}
    fov = 2 * np.degrees(np.arctan(_HALF_WIDTH * _SIZE[1] / _SIZE[0]))
    camera = {"position": (0, 1, 0), "target": (0, 0, 0), "fov_degrees": fov}
    tables = {"camera": camera, "object": [{"model": "builtin:floor", "scale": 0.4}, roof]}
    shot = build_scene("check", SceneFile.model_validate(tables), Path(), "check").shot()
    setups, results = dict(_setups(gpu, techniques or list(TECHNIQUES))), []
    with gpu.context, GpuScene(gpu, shot.scene) as gpu_scene:
        for number, (label, settings) in enumerate(setups.items()):
            progress(f"Trying {label}", number / len(setups))
            results.append(_tried(label, gpu_scene, shot, settings))
    return Report(_facts(gpu), results)


def _setups(gpu: Gpu, techniques: Sequence[str]) -> Iterator[tuple[str, Settings]]:
    for name in techniques:
        base = layered([(_SETTINGS, "check"), ({"shadow.technique": name}, "--technique")])
        for backend in ("fragment", "compute")[: 1 + gpu.has_compute]:
            yield f"{name} {backend}", changed(base, {"image.backend": backend})
        kind = TECHNIQUES[base.technique]
        if kind.flood_unit_texels and not kind.console_lacks:
            yield f"{name} xbox", changed(base, {"xbox.enabled": True})


def _tried(label: str, gpu_scene: GpuScene, shot: Shot, settings: Settings) -> Result:
    cases, errors = _cases(), dict[str, float]()
    if not TECHNIQUES[settings.technique].hardens:
        cases = {"edge": cases["edge"]}
    elif settings.image.backend == "compute":  # the other shapes would double the time to compile
        cases = {name: case for name, case in cases.items() if case[0].is_round}
    try:
        with Renderer(gpu_scene.gpu, changed(settings, {"image.view": "visibility"})) as renderer:
            for name, (light, expected) in cases.items():
                renderer.complete(gpu_scene, shot.lit_by([light]))
                seen = renderer.read_visibility().mean(axis=0)
                errors[name] = float(np.abs(seen - expected).mean())
            light, expected = cases.get("sun", cases["edge"])
            renderer.configure(settings)
            renderer.complete(gpu_scene, shot.lit_by([light]))
            milliseconds = time_frame(renderer, gpu_scene, shot.lit_by([light])).frame_ms
            seen = linear(renderer.read_picture() / 255).mean(axis=(0, 2))
            errors["shaded"] = float(np.abs(seen - _ALBEDO * expected).mean())
    except ShadowsError as error:
        return Result(label, errors, 0.0, str(error))
    return Result(
        label, errors, milliseconds, gpu_scene.gpu.context.error.replace("GL_NO_ERROR", "")
    )


def _facts(gpu: Gpu) -> dict[str, str]:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("moderngl", "glcontext", "numpy"))
    with gpu.context:
        info = gpu.context.info
    return {
        "jfa-shadows": __version__,
        "system": platform.platform(),
        "Python": f"{platform.python_version()}, {libraries}",
        "renderer": f"{gpu.name}, by {info['GL_VENDOR']}",
        "OpenGL": info["GL_VERSION"],
    }
