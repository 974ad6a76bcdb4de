"""What the viewer's frames cost, by what moves in them, and what they ask of the driver."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from math import ceil
from statistics import fmean
from time import perf_counter
from types import FrameType
from typing import Any

from shadows.gpu.scene import GpuScene
from shadows.pipeline.ambient import ambience
from shadows.pipeline.history import COARSE_FRAMES, Kind
from shadows.pipeline.renderer import Renderer
from shadows.scene.scene import Shot
from shadows.settings import Settings

MOVES: dict[str, Callable[[Shot], Shot]] = {
    "light": lambda shot: shot.with_lights_turned(0.25),
    "camera": lambda shot: replace(shot, camera=shot.camera.orbited(0.25, 0)),
    "casters": lambda shot: replace(shot, time=shot.time + 1 / 60),
}
_FEW_FRAMES = 4
_MODERNGL = "moderngl", "_moderngl"  # the second holds its uniforms
_STALLS = "Context.finish", "Texture.read", "Framebuffer.read", "Query.elapsed"


def moving_costs(
    gpu_scene: GpuScene, shot: Shot, settings: Settings, rounds: int
) -> dict[str, Any]:
    """Mean times of frames in which one thing moves; calls and waits of those in which all do."""
    costs: dict[str, Any] = {}
    with Renderer(gpu_scene.gpu, settings, moving=True) as renderer:
        if renderer.plan.technique.progressive:
            return costs
        renderer.draw(gpu_scene, shot)
        frames = []
        for _ in range(1 + _FEW_FRAMES):  # the first makes things
            shot = _moved(renderer, gpu_scene, shot, *MOVES.values())
            _relight(renderer, gpu_scene, shot)
            frames.append(costs_of(renderer.advance, gpu_scene, shot, True))
        costs |= {key: ceil(fmean(each[key] for each in frames[1:])) for key in frames[0]}

        for name, move in MOVES.items():
            if name == "casters" and not shot.scene.moves:
                continue
            totals, bounces, walls = [], [], []
            # While the light stands still, passes take turns, and only a whole cycle is fair.
            for _ in range(min(rounds, _FEW_FRAMES) if name == "light" else COARSE_FRAMES):
                shot, start = _moved(renderer, gpu_scene, shot, move), perf_counter()
                relighting = _relight(renderer, gpu_scene, shot)
                with renderer.executor.timing() as timer:
                    renderer.advance(gpu_scene, shot, live=True)
                renderer.gpu.driver.finish()
                walls.append((perf_counter() - start) * 1e3)
                totals.append(renderer.plan.total_ms(passes := timer.collect()))
                bounces.append(relighting + passes.get("ambient", 0.0))
            times = {"total_ms": totals, "bounce_ms": bounces, "frame_ms": walls}
            costs[name] = {key: round(fmean(each), 3) for key, each in times.items()}
        return costs | {"megabytes": round(renderer.executor.targets.megabytes, 1)}


def _moved(
    renderer: Renderer, gpu_scene: GpuScene, last: Shot, *moves: Callable[[Shot], Shot]
) -> Shot:
    """The next shot. If it needs another plan, the last is drawn again, so that it can follow."""
    shot, plan = reduce(lambda each, move: move(each), moves, last), renderer.plan
    renderer.replan_for_lights(shot)
    if renderer.plan is not plan:
        renderer.draw(gpu_scene, last)
    return shot


def _relight(renderer: Renderer, gpu_scene: GpuScene, shot: Shot) -> float:
    """The viewer leaves this to another thread. Here each frame waits for it, so that it counts."""
    start = perf_counter()
    ambience(gpu_scene, shot, renderer.settings, renderer.settings, Kind.FILM)
    return (perf_counter() - start) * 1e3


def costs_of(work: Callable[..., object], *arguments: object) -> dict[str, int]:
    """Its calls of moderngl's methods and setters, each of which is a few OpenGL calls.

    `waits` are those that read from the GPU, and so wait until it has got that far. `stalls` are
    the waits for what this very work has asked for, which leave the GPU idle.
    """
    costs, filled = {"gl_calls": 0, "waits": 0, "stalls": 0}, list[object]()

    def note(frame: FrameType, event: str, argument: object) -> None:
        modules = [each.f_globals.get("__name__") for each in (frame, frame.f_back) if each]
        if event != "call" or modules[0] not in _MODERNGL or modules[-1] in _MODERNGL:
            return
        name = frame.f_code.co_qualname
        if name.endswith(".__del__"):  # the garbage collector's, which asks nothing of the driver
            return
        if name.endswith(".read_into"):
            filled.append(frame.f_locals["buffer"])
        is_read = name == "Buffer.read"
        costs["gl_calls"] += 1
        costs["waits"] += is_read or name in _STALLS
        costs["stalls"] += name in _STALLS or (is_read and frame.f_locals["self"] in filled)

    last = sys.getprofile()
    sys.setprofile(note)
    try:
        work(*arguments)
    finally:
        sys.setprofile(last)
    return costs
