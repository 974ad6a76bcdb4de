"""Prints the time of several lights against the area that is lit."""

from pathlib import Path
from typing import Any

from shadows.formats.scenes import build_scene
from shadows.gpu.context import headless
from shadows.gpu.scene import GpuScene
from shadows.lab.bench import time_frame
from shadows.pipeline.renderer import Renderer
from shadows.scene.description import SceneFile
from shadows.scene.light import Spot
from shadows.settings import layered

PITCH, ROUNDS = 4.0, 5
SETTINGS = {"image.size": (960, 960), "shadow.map_size": 512, "shadow.cascades": 1}


def spot(number: int, shift: float = 0.0) -> dict[str, Any]:
    """It lights the pool round one of 4 × 4 columns."""
    x, z = PITCH * (number % 4) + shift, PITCH * (number // 4)
    place = {"position": (x + 0.8, 5, z), "target": (x, 0, z), "range": 12}
    return {"kind": "spot", "radius": 0.3, "cone_degrees": 42, **place}


def main() -> None:
    columns = [{"model": "builtin:broken-column", "position": spot(n)["target"]} for n in range(16)]
    camera = {"position": (6, 22, 6.01), "target": (6, 0, 6)}
    cases = {(count, count): [spot(n) for n in range(count)] for count in (1, 2, 4, 8, 16)}
    cases[16, 1] = [spot(0), *(spot(n, shift=100) for n in range(1, 16))]
    objects = [*columns, {"model": "builtin:floor", "scale": 2}]
    file = SceneFile.model_validate({"camera": camera, "object": objects})
    scene, gpu = build_scene("pools", file, Path(), "pools"), headless()
    times: dict[tuple[int, int], list[float]] = {case: [] for case in cases}
    with Renderer(gpu, layered([(SETTINGS, "")])) as renderer, GpuScene(gpu, scene) as gpu_scene:
        for _ in range(ROUNDS + 1):
            for case, tables in cases.items():
                shot = scene.shot().lit_by([Spot(**table) for table in tables])
                renderer.draw(gpu_scene, shot)
                times[case].append(time_frame(renderer, gpu_scene, shot).total_ms)
    medians = {case: sorted(each[1:])[ROUNDS // 2] for case, each in times.items()}
    print(gpu.name, "\n| lights | pools in view | shadows, ms | for each pool |\n|--:|--:|--:|--:|")
    for (count, pools), ms in medians.items():
        print(f"| {count} | {pools} | {ms:.0f} | {ms / pools / medians[1, 1]:.2f} |")


if __name__ == "__main__":
    main()
