"""Allocates the targets of a list of passes, and runs the passes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.gpu.context import Gpu
from shadows.gpu.passes import MASK_TILE, Format, Pass, Size, Target, Uniforms, blocks
from shadows.gpu.shaders import Program

Rgba = tuple[float, float, float, float]

_WORKGROUP = 8  # local_size in kernel.comp
_NUMPY_TYPES = {"f1": np.uint8, "nu2": np.uint16, "f2": np.float16, "f4": np.float32}


@dataclass(frozen=True)
class Execution:
    """How a frame's passes are carried out."""

    backend: str
    defines: Mapping[str, int] = field(default_factory=dict)
    tile_widths: Mapping[str, int] = field(default_factory=dict)  # by pass: drawn once per column
    discarded: Rgba | None = None  # fills a target as it is bound


class Pipeline:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.textures: dict[str, moderngl.Texture] = {}
        self.execution = Execution("fragment")
        self._allocated: dict[str, tuple[Target, Size]] = {}
        self._framebuffers: dict[str, moderngl.Framebuffer] = {}
        self._kernels: dict[str, Program] = {}

    def allocate(self, passes: Sequence[Pass], execution: Execution) -> None:
        """Makes exactly the targets that `passes` declare, keeping those that already fit."""
        wanted = {target.name: (target, step.size) for step in passes for target in step.targets}
        for framebuffer in self._framebuffers.values():
            framebuffer.release()
        for name, held in self._allocated.items():
            if wanted.get(name) != held:
                self.textures.pop(name).release()
        for name, (target, size) in wanted.items():
            if name not in self.textures:
                self.textures[name] = self._texture(target, size)
        self._allocated = wanted
        self.execution = execution
        self._framebuffers = {step.name: self._framebuffer(step) for step in passes}
        self._kernels = {step.name: self._kernel(step) for step in passes if step.shader}

    def release(self) -> None:
        self.allocate([], self.execution)

    def draw(self, step: Pass, clear: Rgba, draw_geometry: Callable[[], None]) -> None:
        """Runs a geometry pass."""
        framebuffer = self._framebuffers[step.name]

        def draw_tile() -> None:
            self.gpu.timer.submit(framebuffer.clear, *clear, viewport=framebuffer.scissor)
            draw_geometry()

        with self.gpu.timer.measure(step.name):
            self._for_each_tile(step, draw_tile)

    def run(self, step: Pass, uniforms: Uniforms) -> None:
        """Runs a full-screen pass: its GLSL `kernel(texel)`, once for each texel of its target."""
        gpu, kernel = self.gpu, self._kernels[step.name]
        kernel.bind(
            {
                **uniforms,
                **self.textures,
                **{sampler: self.textures[name] for sampler, name in step.reads.items()},
                **step.uniforms,
                "target_size": step.size,
                "target_texel": (1 / step.size[0], 1 / step.size[1]),
                "tile_mask": self.textures.get(step.mask),
            }
        )
        groups = blocks(step.size, MASK_TILE if step.mask else _WORKGROUP)
        with gpu.timer.measure(step.name):
            if step.fill is not None:
                # Without a viewport, the last pass's scissor would cut the clear short.
                whole = (0, 0, *step.size)
                gpu.timer.submit(self._framebuffers[step.name].clear, step.fill, viewport=whole)
            if self.execution.backend == "compute":
                self.textures[step.targets[0].name].bind_to_image(0, read=False, write=True)
                gpu.timer.submit(kernel.handle.run, *groups)
                gpu.timer.submit(gpu.context.memory_barrier)
            else:
                gpu.context.enable_only(moderngl.PROGRAM_POINT_SIZE)
                points = moderngl.POINTS, groups[0] * groups[1]
                shape = points if step.mask else (moderngl.TRIANGLES, 3)
                self._for_each_tile(step, lambda: gpu.draw_generated(kernel, *shape))

    def read(self, name: str) -> NDArray[Any]:
        """A colour target as rows × columns × channels, in its own type, bottom row first."""
        target, (width, height) = self._allocated[name]
        texels = np.frombuffer(self.textures[name].read(), _NUMPY_TYPES[target.format.dtype])
        return texels.reshape(height, width, -1)

    def _for_each_tile(self, step: Pass, draw: Callable[[], None]) -> None:
        framebuffer = self._framebuffers[step.name]
        self.gpu.timer.submit(framebuffer.use)
        width, height = step.size
        tile_width = self.execution.tile_widths.get(step.name, width)
        for left in range(0, width, tile_width):
            tile = framebuffer.scissor = (left, 0, min(tile_width, width - left), height)
            if self.execution.discarded:
                self.gpu.timer.submit(framebuffer.clear, *self.execution.discarded, viewport=tile)
            draw()
        framebuffer.scissor = (0, 0, width, height)

    def _texture(self, target: Target, size: Size) -> moderngl.Texture:
        if target.format is Format.DEPTH:
            texture = self.gpu.context.depth_texture(size)
            texture.compare_func = ""
        else:
            channels, dtype = target.format.channels, target.format.dtype
            texture = self.gpu.context.texture(size, channels, dtype=dtype)
        texture.filter = (moderngl.LINEAR if target.smooth else moderngl.NEAREST,) * 2
        texture.repeat_x = texture.repeat_y = False
        return texture

    def _framebuffer(self, step: Pass) -> moderngl.Framebuffer:
        return self.gpu.context.framebuffer(
            [self.textures[target.name] for target in step.colors],
            self.textures[step.depth.name] if step.depth else None,
        )

    def _kernel(self, step: Pass) -> Program:
        defines = {**self.execution.defines, **step.defines}
        defines["MASK_TILE"] = MASK_TILE if step.mask else 0
        body = ("gpu/kernel.glsl", step.shader)
        if self.execution.backend == "compute":
            return self.gpu.program(defines, compute=(*body, "gpu/kernel.comp"))
        vertex = "gpu/tiles.vert" if step.mask else "gpu/screen.vert"
        return self.gpu.program(defines, vertex=(vertex,), fragment=(*body, "gpu/kernel.frag"))
