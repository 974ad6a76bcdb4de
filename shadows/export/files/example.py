"""jfa-sweep with nothing but moderngl and numpy. It runs each folder of test vectors.

usage: python example.py [FOLDER]    FOLDER then gets each result, as .npy and as a .pgm picture
"""

import json
import math
import runpy
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).parent
CELL = 8
CUT_VERTICES = 3 * 128 * 72
INPUTS = "light_depth", "gbuffer_depth", "gbuffer_normal"
MOST_DIFFERENCE = 1e-3  # in the mean; a tap on the border of two texels may fall either way

Array = NDArray[Any]


class Pass(NamedTuple):
    """One draw. If it reads its own target, it writes a new one, which then takes its place."""

    shader: str
    target: str
    size: tuple[int, int]
    channels: int = 4
    jump: int = 0
    cascade: int = 0  # whose map it reads as `light_depth`


def passes(inputs: dict[str, Any], side: int, screen: tuple[int, int]) -> Iterator[Pass]:
    """All of them, in order. The last one's target is the result."""
    if len(inputs["maps"]) == 1:
        yield from passes_of_one_map(inputs, side, screen)
        return
    count = math.ceil(side / inputs["cascade_cell"])
    cells = count, count
    yield Pass("cascade_seeds", "cascade_flood", cells)
    for jump in inputs["cascade_steps"]:
        yield Pass("cascade_flood", "cascade_flood", cells, jump=jump)
    yield Pass("levels", "cascade_level", screen, 1)
    for cascade in range(len(inputs["maps"])):
        for step in (*passes_of_one_map(inputs, side, screen), Pass("blend", "blended", screen, 1)):
            yield step._replace(cascade=cascade)


def passes_of_one_map(inputs: dict[str, Any], side: int, screen: tuple[int, int]) -> Iterator[Pass]:
    def cells(texels: int) -> tuple[int, int]:
        return math.ceil(side / texels), math.ceil(side / texels)

    yield Pass("seeds", "flood", cells(CELL))
    yield Pass("pyramid_blocks", "coarse_bounds", cells(8 * CELL))
    yield Pass("pyramid", "pyramid", (2 * pyramid_side(side), 2 * pyramid_side(side)), 1)
    for jump in inputs["steps"]:
        yield Pass("flood", "flood", cells(CELL), jump=jump)
    if inputs["lower_steps"]:
        yield Pass("cuts", "cuts", cells(32))
        yield Pass("layers", "layers", cells(2))
        both = 2 * cells(2 * CELL)[0], cells(2 * CELL)[1]  # two layers, side by side
        yield Pass("lower_seeds", "lower_flood", both)
        for jump in inputs["lower_steps"]:
            yield Pass("lower_flood", "lower_flood", both, jump=jump)
    if not (HERE / "denoise_up.frag").exists():
        yield Pass("sweep", "visibility", screen, 1)
    else:
        yield Pass("sweep", "noisy_visibility", screen, 2)
        yield Pass("denoise_across", "noisy_visibility_across", screen, 2)
        yield Pass("denoise_up", "visibility", screen, 1)


def pyramid_side(side: int) -> int:
    """The cells along the map's side, rounded up to a power of two."""
    return 1 << (math.ceil(side / CELL) - 1).bit_length()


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
    inputs: dict[str, Any], side: int, screen: tuple[int, int], step: Pass, api: Array
) -> bytes:
    """The block `Constants`, as std140 lays it out. `api` takes OpenGL's clip space to your own."""
    clip_from_world, target = inputs["maps"][step.cascade], step.size
    light = light_constants(clip_from_world, inputs["light_size"], side)
    a, b, rise, c = np.array([0, 1, 0, -inputs["highest"]]) @ np.linalg.inv(light["map_from_world"])
    ceiling = (-a / rise, -b / rise, -c / rise) if rise > 1e-3 * abs(c) else (0, 0, 1)
    world_from_offset = np.eye(4)
    world_from_offset[:3, 3] = np.linalg.inv(inputs["view_from_world"])[:3, 3]
    map_from_offset = light["map_from_world"] @ world_from_offset
    pixel, ray_from_pixel = camera_rays(inputs, screen)
    matrices = map_from_offset, np.linalg.inv(map_from_offset), ray_from_pixel
    vectors = 1 / screen[0], 1 / screen[1], 1 / target[0], 1 / target[1], *light["heights"]
    numbers = pixel, light["texel"], light["scale"], side, 1 / side, step.jump
    columns = b"".join(matrix.astype("f4").tobytes("F") for matrix in matrices)
    columns += struct.pack("11fi", *vectors, *numbers)
    columns += (api @ clip_from_world).astype("f4").tobytes("F")
    columns += struct.pack("4f3if", *ceiling, api[1, 1], *target, pyramid_side(side), step.cascade)
    return bytes(columns + view_regions(inputs["maps"], side).astype("f4").tobytes())


def camera_rays(inputs: dict[str, Any], screen: tuple[int, int]) -> tuple[float, Array]:
    """`pixel_width` and `ray_from_pixel`."""
    pixel = 2 * math.tan(math.radians(inputs["fov_degrees"]) / 2) / screen[1]
    view_from_pixel = [(pixel, 0, -pixel * screen[0] / 2), (0, pixel, -pixel * screen[1] / 2)]
    world_from_view = np.linalg.inv(inputs["view_from_world"])
    return pixel, world_from_view[:, :3] @ np.array([*view_from_pixel, (0, 0, -1)])


def view_regions(maps: list[Array], side: int) -> Array:
    """Each finer cascade's centre in cascade 0, and how many of its texels span one there."""
    regions = np.tile((1e9, 1e9, 1.0, 0.0), (8, 1))
    for region, finer in zip(regions, maps[1:], strict=False):
        widest_from_finer = maps[0] @ np.linalg.inv(finer)
        region[:3] = *(widest_from_finer[:2, 3] + 1) * side / 2, 1 / widest_from_finer[0, 0]
    return regions


def load(folder: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    """A folder of vectors. `maps` gets each map's matrix, and `light_depth` has one for each."""
    inputs = json.loads((folder / "inputs.json").read_text())
    arrays = {name: np.load(folder / f"{name}.npy") for name in (*INPUTS, "casters")}
    depths, side = arrays["gbuffer_depth"], arrays["light_depth"].shape[-1]
    arrays["light_depth"] = arrays["light_depth"].reshape(-1, side, side)
    inputs["maps"] = list(np.reshape(inputs["light_clip_from_world"], (-1, 4, 4)))
    if "most_cascades" in inputs:  # an engine would now draw the maps that the fit asks for
        rows, columns = np.indices(depths.shape) + 0.5
        rays = (
            np.dstack([columns, rows, 0 * rows + 1]) @ camera_rays(inputs, depths.shape[::-1])[1].T
        )
        fit = runpy.run_path(str(HERE / "fit.py"))["sun_cascades"]
        fitted = fit(inputs, rays[..., :3] * depths[..., None], side)
        np.testing.assert_allclose(fitted, inputs["maps"], atol=1e-9)
        inputs["maps"] = fitted
    return inputs, arrays


def visibility(context: moderngl.Context, inputs: dict[str, Any], **arrays: Array) -> Array:
    """The fraction of the light that each pixel sees."""
    side, screen = len(arrays["light_depth"][0]), arrays["gbuffer_depth"].shape[::-1]

    def texture(size: Any, channels: int, data: Array | None = None) -> moderngl.Texture:
        made = context.texture(size, channels, data, dtype="f4")
        made.filter, made.repeat_x, made.repeat_y = (moderngl.NEAREST,) * 2, False, False
        return made

    blending: Any = context
    maps = [texture((side, side), 1, each) for each in arrays["light_depth"]]
    textures = {name: texture(screen, arrays[name][0, 0].size, arrays[name]) for name in INPUTS[1:]}
    for step in passes(inputs, side, screen):
        textures["light_depth"] = maps[step.cascade]
        own = HERE / f"{step.shader}.vert"
        vertex = (own if own.exists() else HERE / "screen.vert").read_text()
        program: Any = context.program(vertex, (HERE / f"{step.shader}.frag").read_text())
        target = texture(step.size, step.channels)
        for unit, name in enumerate(name for name in textures if program.get(name, None)):
            program[name].value = unit
            textures[name].use(unit)
        context.buffer(block(inputs, side, screen, step, np.eye(4))).bind_to_uniform_block(0)
        framebuffer = context.framebuffer([target])
        framebuffer.use()
        context.enable_only(moderngl.BLEND if step.shader in ("cuts", "layers") else 0)
        if step.shader == "cuts":  # the receivers' wishes add up
            target.filter = moderngl.LINEAR, moderngl.LINEAR
            framebuffer.clear(0, 0, 0, 0)
            blending.blend_equation, blending.blend_func = moderngl.FUNC_ADD, (moderngl.ONE,) * 2
            context.vertex_array(program, []).render(vertices=CUT_VERTICES)
        elif step.shader == "layers":  # each channel keeps its least value
            framebuffer.clear(1, 1, 1, 1)
            blending.blend_equation = moderngl.MIN
            context.vertex_array(program, context.buffer(arrays["casters"]), "corner").render()
        else:
            context.vertex_array(program, []).render(vertices=3)
        textures[step.target] = target
    return np.frombuffer(target.read(), "f4").reshape(screen[1], screen[0], -1)[..., 0]


def main(output: str = "") -> int:
    options: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    context, worst = moderngl.create_context(410, standalone=True, **options), 0.0
    for folder in sorted((HERE / "vectors").iterdir()):
        inputs, arrays = load(folder)
        seen = visibility(context, inputs, **arrays)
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
