"""Time per pass."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np

from shadows.gpu.context import headless
from shadows.lab.setups import Setup
from shadows.render.gpu_scene import GpuScene
from shadows.render.renderer import Renderer
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import changed

_FRAME_SECONDS = 1 / 60
_DRY_FRAMES = 31


@dataclass(frozen=True)
class Timing:
    """One frame's milliseconds."""

    passes: dict[str, float]
    shadow_ms: float  # the technique's own passes
    frame_ms: float  # the wall clock, until the GPU has finished
    python_ms: float  # the wall clock, less the driver's drawing and waiting
    maps_ms: float = 0.0  # placing and drawing the light's maps


def time_frame(
    renderer: Renderer, stage: GpuScene, shot: Shot, progress: Progress = quietly
) -> Timing:
    """Draws a finished frame with every pass run, as if the light had moved."""
    timer = renderer.gpu.timer
    renderer.invalidate()
    renderer.gpu.context.finish()
    with timer.recording():
        start, driver_start = perf_counter(), timer.driver_seconds
        renderer.complete(stage, shot, progress)
        timer.submit(renderer.gpu.context.finish)
        wall, driver = perf_counter() - start, timer.driver_seconds - driver_start
    passes, plan, python = timer.collect(), renderer.plan, (wall - driver) * 1e3
    return Timing(passes, plan.shadow_ms(passes), wall * 1e3, python, plan.maps_ms(passes))


def python_alone_ms(renderer: Renderer, stage: GpuScene, shot: Shot) -> float:
    """The median frame with the drawing left out.

    Between a software renderer's draw calls Python runs several times slower than this, since the
    rasteriser's threads take the same cores and caches.
    """
    seconds = []
    with renderer.gpu.timer.dry_run():
        for _ in range(_DRY_FRAMES):
            renderer.invalidate()
            stage.invalidate()
            start = perf_counter()
            renderer.draw(stage, shot)
            seconds.append(perf_counter() - start)
    renderer.invalidate()
    return round(float(np.median(seconds)) * 1e3, 3)


def summary(timings: Sequence[Timing]) -> dict[str, Any]:
    """Medians. A spread is the distance between the quartiles."""
    result: dict[str, Any] = {"frames": len(timings)}
    for name in ("maps", "shadow", "frame", "python"):
        values = [getattr(timing, f"{name}_ms") for timing in timings]
        low, median, high = np.percentile(values, (25, 50, 75)).tolist()
        result |= {f"{name}_ms": round(median, 3), f"{name}_spread_ms": round(high - low, 3)}
    result["passes"] = {
        name: round(float(np.median([timing.passes.get(name, 0.0) for timing in timings])), 3)
        for name in timings[0].passes
    }
    return result


def bench(
    shot: Shot, setups: Sequence[Setup], rounds: int, progress: Progress = quietly
) -> list[dict[str, Any]]:
    """Times the set-ups in turn, round after round, so that any drift falls on all alike."""
    gpu = headless()
    # A ratio is fair only on one backend, and the console has only one.
    common = {"image.backend": "fragment"} if any(s.settings.xbox.enabled for s in setups) else {}
    with gpu.context, GpuScene(gpu, shot.scene) as stage, ExitStack() as stack:
        renderers = [
            stack.enter_context(Renderer(gpu, changed(setup.settings, common))) for setup in setups
        ]
        for renderer in renderers:
            progress("Warming up", 0.0)
            renderer.draw(stage, shot)
        timings: list[list[Timing]] = [[] for _ in setups]
        for number in range(rounds):
            progress(f"Timing {shot.scene.name}", number / rounds)
            for renderer, own in zip(renderers, timings, strict=True):
                if number == 0 or not renderer.plan.technique.progressive:  # once is enough
                    stage.invalidate()
                    moment = replace(shot, time=shot.time + number * _FRAME_SECONDS)
                    own.append(time_frame(renderer, stage, moment))
        return [
            {
                "scene": shot.scene.name,
                "technique": setup.label,
                "backend": renderer.backend,
                "size": setup.settings.image.size,
                "triangles": sum(batch.triangle_count for batch in shot.scene.batches),
                "draw_calls": len(shot.scene.batches),
                "cascades": len(renderer.maps.views),
                "megabytes": round(renderer.plan.megabytes, 1),
                "python_alone_ms": python_alone_ms(renderer, stage, shot),
                **summary(own),
            }
            for setup, renderer, own in zip(setups, renderers, timings, strict=True)
        ]
