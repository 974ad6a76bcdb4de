"""What a set-up costs: time per pass, taps and memory."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np

from shadows.gpu.context import headless
from shadows.gpu.passes import Format, Pass, Target
from shadows.gpu.run import Run
from shadows.gpu.scene import GpuScene
from shadows.lab.moving_costs import moving_costs
from shadows.pipeline.ambient import ambience
from shadows.pipeline.history import Kind
from shadows.pipeline.passes import Stage
from shadows.pipeline.plan import Plan
from shadows.pipeline.renderer import Renderer
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Changes, Settings, changed
from shadows.techniques.setups import Setup

_FRAME_SECONDS = 1 / 60
_DRY_FRAMES = 31
_TAP_COUNTS = Target("tap_counts", Format.SINGLE)


@dataclass(frozen=True)
class Timing:
    """One frame's milliseconds."""

    passes: dict[str, float]
    shadow_ms: float  # the technique's own passes
    frame_ms: float  # the wall clock, until the GPU has finished
    python_ms: float  # the wall clock, less the driver's drawing and waiting
    maps_ms: float = 0.0  # placing and drawing the light's maps

    @property
    def total_ms(self) -> float:
        """All that the shadows cost."""
        return self.maps_ms + self.shadow_ms


def time_frame(
    renderer: Renderer, gpu_scene: GpuScene, shot: Shot, progress: Progress = quietly
) -> Timing:
    """Draws one frame with every pass run, as if the light had moved."""
    driver, executor = renderer.gpu.driver, renderer.executor
    ambience(gpu_scene, shot, renderer.settings, renderer.settings, Kind.ALONE)  # timed apart
    executor.invalidate()
    driver.finish()
    with executor.timing() as timer:
        start, driver_start = perf_counter(), driver.seconds
        if renderer.plan.technique.progressive:
            renderer.complete(gpu_scene, shot, progress)
        else:
            renderer.draw(gpu_scene, shot)
        driver.finish()
        wall, in_driver = perf_counter() - start, driver.seconds - driver_start
    passes, plan, python = timer.collect(), renderer.plan, (wall - in_driver) * 1e3
    return Timing(passes, plan.shadow_ms(passes), wall * 1e3, python, plan.maps_ms(passes))


def python_alone_ms(renderer: Renderer, gpu_scene: GpuScene, shot: Shot) -> float:
    """The median frame with the drawing left out.

    Between a software renderer's draw calls Python runs several times slower than this, since the
    rasteriser's threads take the same cores and caches.
    """
    seconds = []
    with renderer.gpu.driver.dry_run():
        for _ in range(1 if renderer.plan.technique.progressive else _DRY_FRAMES):
            renderer.executor.invalidate()
            gpu_scene.invalidate()
            start = perf_counter()
            renderer.draw(gpu_scene, shot)
            seconds.append(perf_counter() - start)
    renderer.executor.invalidate()
    return round(float(np.median(seconds)) * 1e3, 3)


def taps_per_pixel(renderer: Renderer, gpu_scene: GpuScene, shot: Shot) -> float | None:
    """Every texture read of the technique's own kernels, over the pixels of the G-buffer.

    It draws a frame, in which each runs once more, compiled to write how many taps it took.
    """
    if renderer.plan.technique.progressive:
        renderer.draw(gpu_scene, shot)
        return None
    executor, taps = renderer.executor, list[float]()

    def count(step: Pass, run: Run, views: range) -> None:
        if step.stage == Stage.TECHNIQUE and not (step.draw or step.splats):
            counts = replace(_TAP_COUNTS, scratch=step.targets[0].scratch)
            counting = replace(step, targets=(counts,), fill=0.0).also_defining(
                NOTES=1, COUNT_TAPS=1
            )
            with renderer.gpu.passing_programs():
                counted = (executor.probe(counting, run, view)() for view in views)
                taps.extend(each.sum(dtype=float) for each in counted)

    executor.invalidate()
    executor.after_run = count
    try:
        renderer.draw(gpu_scene, shot)
    finally:
        executor.after_run = None
    return round(float(sum(taps)) / math.prod(renderer.settings.surface_size), 2)


def summary(timings: Sequence[Timing]) -> dict[str, Any]:
    """Medians. A spread is the distance between the quartiles."""
    result: dict[str, Any] = {"frames": len(timings)}
    for name in ("maps", "shadow", "total", "frame", "python"):
        values = [getattr(timing, f"{name}_ms") for timing in timings]
        low, median, high = np.percentile(values, (25, 50, 75)).round(3).tolist()
        result |= {f"{name}_ms": median, f"{name}_spread_ms": round(high - low, 3)}
        if name == "total":
            result["total_quartiles_ms"] = [low, high]
    result["passes"] = {
        name: round(float(np.median([timing.passes.get(name, 0.0) for timing in timings])), 3)
        for name in timings[0].passes
    }
    return result


def one_backend(setups: Sequence[Settings]) -> Changes:
    """What to change in each. A ratio is fair only on one backend, and the console has only one."""
    return {"image.backend": "fragment"} if any(each.xbox.enabled for each in setups) else {}


def costs(
    gpu_scene: GpuScene,
    shot: Shot,
    setups: Sequence[Settings],
    rounds: int,
    progress: Progress = quietly,
    megabytes: float = 4096,
) -> list[dict[str, Any]]:
    """Times the set-ups in turn, round after round, so that any drift falls on all alike.

    Those that do not fit in so many `megabytes` of targets take their turns in a later group.
    """
    common = {**one_backend(setups), "image.samples": 1}
    results = []
    for group in _fitting_in_memory([changed(each, common) for each in setups], megabytes):
        with gpu_scene.gpu.passing_programs(), ExitStack() as stack:
            renderers = [stack.enter_context(Renderer(gpu_scene.gpu, each)) for each in group]
            progress("Warming up", 0.0)
            taps = [taps_per_pixel(renderer, gpu_scene, shot) for renderer in renderers]
            timings: list[list[Timing]] = [[] for _ in group]
            for number in range(rounds):
                progress(f"Timing {shot.scene.name}", number / rounds)
                moment = shot.at(shot.time + number * _FRAME_SECONDS)
                for renderer, own in zip(renderers, timings, strict=True):
                    if number == 0 or not renderer.plan.technique.progressive:  # once is enough
                        gpu_scene.invalidate()
                        own.append(time_frame(renderer, gpu_scene, moment))
            for renderer, count, own in zip(renderers, taps, timings, strict=True):
                results.append(
                    {
                        **fixed_costs(renderer),
                        "taps_per_pixel": count,
                        "python_alone_ms": python_alone_ms(renderer, gpu_scene, shot),
                        **summary(own),
                    }
                )
    return results


def fixed_costs(renderer: Renderer) -> dict[str, Any]:
    """Of the frame that it drew last."""
    return {
        "backend": renderer.executor.backend,
        "cascades": len(renderer.frame.views),
        "megabytes": round(renderer.executor.targets.megabytes, 1),
    }


def _fitting_in_memory(setups: Sequence[Settings], megabytes: float) -> Iterator[list[Settings]]:
    group: list[Settings] = []
    held = 0.0
    for each in setups:
        needed = Plan(each).megabytes
        if group and held + needed > megabytes:
            yield group
            group, held = [], 0.0
        group.append(each)
        held += needed
    yield group


def bench(
    shot: Shot, setups: Sequence[Setup], rounds: int, progress: Progress = quietly
) -> list[dict[str, Any]]:
    """A row of `costs` for each set-up, with its `moving_costs`."""
    gpu = headless()
    with gpu.context, GpuScene(gpu, shot.scene) as gpu_scene:
        rows = costs(gpu_scene, shot, [setup.settings for setup in setups], rounds, progress)
        for number, (setup, row) in enumerate(zip(setups, rows, strict=True)):
            progress(f"Moving {shot.scene.name}", number / len(setups))
            settings = changed(setup.settings, {"image.backend": row["backend"]})
            row["moving"] = moving_costs(gpu_scene, shot, settings, rounds)
    return [
        {
            "scene": shot.scene.name,
            "technique": setup.label,
            "size": setup.settings.image.size,
            "triangles": sum(batch.triangle_count for batch in shot.scene.batches),
            "lights": len(shot.lights),
            "draw_calls": len(shot.scene.batches),
            **row,
        }
        for setup, row in zip(setups, rows, strict=True)
    ]
