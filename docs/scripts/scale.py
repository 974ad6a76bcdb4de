"""Prints how time and memory grow with a scene."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh

FOREST = """
[[object]]
model = "builtin:floor"
scale = 10.0

[[object]]
model = "builtin:far-tree"
scatter = {{ count = {count}, radius = 90.0 }}
"""


def write_hills(path: Path, triangles: int) -> None:
    side = round((triangles / 2) ** 0.5) + 1
    x, z = np.mgrid[:side, :side].reshape(2, -1) / side
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = corner + np.array([0, 1, side, 1, side + 1, side])
    vertices = np.stack([x, 0.05 * np.sin(20 * x) * np.cos(17 * z), z], axis=1)
    mesh = trimesh.Trimesh(vertices, faces.reshape(-1, 3), process=False)
    if path.suffix == ".obj":  # the slowest kind to read, so it gets normals and uv as well
        mesh.visual = trimesh.visual.TextureVisuals(uv=vertices[:, ::2])
        mesh.export(path, include_normals=True)
    else:
        mesh.export(path)


def measure(path: Path) -> str:
    """A table row. Seconds and memory are those of a whole `render`, from its start to its end."""
    program = [sys.executable, "-m", "shadows"]
    start = time.perf_counter()
    render = [*program, "render", str(path), "-o", str(path.with_suffix(".png"))]
    _, status, usage = os.wait4(subprocess.Popen(render, stdout=subprocess.DEVNULL).pid, 0)
    seconds = time.perf_counter() - start
    assert status == 0
    bench = [*program, "bench", str(path), "--techniques=jfa-sweep", "--rounds=3", "--json"]
    (result,) = json.loads(subprocess.check_output(bench))["results"]
    return (
        f"| {path.name} | {result['triangles']:,} | {result['draw_calls']} | {seconds:.1f} "
        f"| {usage.ru_maxrss / 1024:,.0f} | {result['frame_ms']:,.0f} |"
    )


def main(folder: Path) -> None:
    print("| scene | triangles | draw calls a pass | `render`, s | peak MiB | frame, ms |")
    print("|---|--:|--:|--:|--:|--:|")
    for suffix in ("glb", "ply", "stl", "obj"):
        for triangles in (200_000, 2_000_000):
            # In a process of its own, or the children's peak memory would start from this one's.
            path = folder / f"hills.{suffix}"
            subprocess.run([sys.executable, __file__, path, str(triangles)], check=True)
            print(measure(path), flush=True)
    for count in (1, 100, 1000):
        path = folder / f"trees-{count}.toml"
        path.write_text(FOREST.format(count=count))
        print(measure(path), flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        write_hills(Path(sys.argv[1]), int(sys.argv[2]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
