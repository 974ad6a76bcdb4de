"""jfa-sweep with nothing but moderngl and numpy. It runs each folder of test vectors.

usage: python example.py [FOLDER]    FOLDER then gets each result, as .npy and as a .pgm picture
"""

import json
import math
import struct
import sys
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).parent
CELL = 8
SAMPLERS = ("light_depth", "gbuffer_depth", "gbuffer_normal", "flood", "noisy_visibility")
MOST_DIFFERENCE = 1e-3  # in the mean; a tap on the border of two texels may fall either way

Array = NDArray[Any]


def light_constants(clip_from_world: Array, light_size: float, side: int) -> dict[str, Any]:
    """All that the shaders need of a light, from its matrix and its size."""
    half = side / 2
    map_from_clip = [(half, 0, 0, half), (0, half, 0, half), (0, 0, -0.5, 0.5), (0, 0, 0, 1)]
    x, _, height, w = map_from_world = map_from_clip @ clip_from_world
    if w[:3].any():  # a spot: height = far + per_depth / depth, and a texel's width is a tangent
        texel = 1 / np.linalg.norm(np.cross(x[:3], w[:3]))
        far = height[:3] @ w[:3]
        per_depth = height[3] - far * w[3]
        heights, scale = (-far * texel, (1 - far) * texel), light_size / (texel * per_depth)
    else:  # a sun: height is in step with metres
        texel = 1 / np.linalg.norm(x[:3])
        heights = (texel * np.linalg.norm(height[:3]),) * 2
        scale = light_size / heights[0]
    return {"map_from_world": map_from_world, "texel": texel, "heights": heights, "scale": scale}


def block(
    inputs: dict[str, Any], side: int, screen: tuple[int, int], target: tuple[int, int], jump: int
) -> bytes:
    """The uniform block `Constants`, as std140 lays it out."""
    light = light_constants(np.array(inputs["light_clip_from_world"]), inputs["light_size"], side)
    world_from_view, world_from_offset = np.linalg.inv(inputs["view_from_world"]), np.eye(4)
    world_from_offset[:3, 3] = world_from_view[:3, 3]
    map_from_offset = light["map_from_world"] @ world_from_offset
    pixel = 2 * math.tan(math.radians(inputs["fov_degrees"]) / 2) / screen[1]
    view_from_pixel = [(pixel, 0, -pixel * screen[0] / 2), (0, pixel, -pixel * screen[1] / 2)]
    ray_from_pixel = world_from_view[:, :3] @ np.array([*view_from_pixel, (0, 0, -1)])
    matrices = map_from_offset, np.linalg.inv(map_from_offset), ray_from_pixel
    vectors = 1 / screen[0], 1 / screen[1], 1 / target[0], 1 / target[1], *light["heights"]
    numbers = pixel, light["texel"], light["scale"], side, 1 / side, jump
    columns = b"".join(matrix.astype("f4").tobytes("F") for matrix in matrices)
    return columns + struct.pack("11fi", *vectors, *numbers)


def visibility(context: moderngl.Context, inputs: dict[str, Any], **arrays: Array) -> Array:
    """The fraction of the light that each pixel sees."""
    side, screen = len(arrays["light_depth"]), arrays["gbuffer_depth"].shape[::-1]
    cells = (math.ceil(side / CELL),) * 2
    constants = context.buffer(reserve=224)
    constants.bind_to_uniform_block(0)

    def texture(size: Any, channels: int, data: Array | None = None) -> moderngl.Texture:
        made = context.texture(size, channels, data, dtype="f4")
        made.filter, made.repeat_x, made.repeat_y = (moderngl.NEAREST,) * 2, False, False
        return made

    def run(shader: str, target: moderngl.Texture, jump: int = 0) -> moderngl.Texture:
        vertex, fragment = ((HERE / name).read_text() for name in ("screen.vert", f"{shader}.frag"))
        program: Any = context.program(vertex, fragment)
        for unit, name in enumerate(SAMPLERS):
            if program.get(name, None):
                program[name].value = unit
                textures[name].use(unit)
        constants.write(block(inputs, side, screen, target.size, jump))
        context.framebuffer([target]).use()
        context.vertex_array(program, []).render(vertices=3)
        return target

    textures = {
        name: texture(array.shape[1::-1], array[0, 0].size, array) for name, array in arrays.items()
    }
    textures["flood"], spare = run("seeds", texture(cells, 4)), texture(cells, 4)
    for jump in inputs["steps"]:
        textures["flood"], spare = run("flood", spare, jump), textures["flood"]
    textures["noisy_visibility"] = run("sweep", texture(screen, 2))
    return np.frombuffer(run("denoise", texture(screen, 1)).read(), "f4").reshape(screen[::-1])


def main(output: str = "") -> int:
    options: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    context, worst = moderngl.create_context(410, standalone=True, **options), 0.0
    for folder in sorted((HERE / "vectors").iterdir()):
        arrays = {name: np.load(folder / f"{name}.npy") for name in SAMPLERS[:3]}
        seen = visibility(context, json.loads((folder / "inputs.json").read_text()), **arrays)
        difference = float(np.abs(seen - np.load(folder / "visibility.npy")).mean())
        print(f"{folder.name}: the mean difference from the expected result is {difference:.6f}")
        worst = float(np.max([worst, difference]))
        if output:
            Path(output).mkdir(exist_ok=True)
            np.save(Path(output, folder.name), seen)
            header = f"P5 {seen.shape[1]} {seen.shape[0]} 255\n".encode()
            grey = (seen[::-1] * 255).round().astype("u1").tobytes()
            Path(output, f"{folder.name}.pgm").write_bytes(header + grey)
    return 0 if worst < MOST_DIFFERENCE else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
