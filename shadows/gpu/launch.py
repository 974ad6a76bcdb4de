"""The OpenGL calls of one pass, on either backend."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import moderngl
import numpy as np

from shadows.errors import InputError
from shadows.gpu.context import Gpu
from shadows.gpu.passes import MASK_TILE, Draw, Format, Pass, Uniforms, tile_count
from shadows.gpu.profile import Profile
from shadows.gpu.scene import DrawList
from shadows.gpu.shaders import Program
from shadows.gpu.targets import Copy, Targets

Tile = tuple[int, int, int, int]  # left, bottom, width and height

# The program that covers a masked draw's unwanted tiles.
COVER_DEFINES = {"MASK_TILE": MASK_TILE, "TILE_MASKED": 1, "VIEW_MASKED": 0, "COVERS": 1}
COVER_STAGES = {"vertex": ("gpu/tiles.vert",), "fragment": ("gpu/nothing.frag",)}

_WORKGROUP = 8  # local_size in kernel.comp
_PATCH_MARGIN = 2  # texels, as a draw may read its inputs a little to the side


class Run(NamedTuple):
    """What one run of a pass is given."""

    blocks: Mapping[str, bytes] = MappingProxyType({})
    uniforms: Uniforms = MappingProxyType({})  # those that the pass does not set itself
    view: int = 0  # counts the runs of a per-view pass
    owner: Hashable = None  # names a view that would like to keep its targets for the next frame
    draw_list: DrawList | None = None
    light: int = 0  # whose copy of the per-light targets it uses
    epoch: Hashable = None  # see Pass.coarse


def compile_kernel(gpu: Gpu, step: Pass, backend: str) -> Program:
    defines, stages = kernel_program(step, backend)
    return gpu.program(defines, **stages)


def kernel_program(step: Pass, backend: str) -> tuple[dict[str, int], dict[str, tuple[str, ...]]]:
    """The defines, and each stage's files: the pass's `kernel` in the wrapper of this backend."""
    masked, format = step.mask or step.view_mask, step.targets[0].format
    defines = {
        **step.defines,
        "MASK_TILE": MASK_TILE if masked else 0,
        "TILE_MASKED": bool(step.mask),
        "VIEW_MASKED": bool(step.view_mask),
        "UINT_TARGET": format is Format.UINT4,
        "ADDITIVE_CHANNELS": step.additive * format.channels,
    }
    body = ("gpu/kernel.glsl", step.shader)
    if step.splats:
        return defines, {"vertex": (*body, "gpu/splat.vert"), "fragment": ("gpu/splat.frag",)}
    if backend == "compute":
        return defines, {"compute": (*body, "gpu/kernel.comp")}
    vertex = "gpu/tiles.vert" if masked else "gpu/screen.vert"
    return defines, {"vertex": (vertex,), "fragment": (*body, "gpu/kernel.frag")}


class BoundPass:
    """A pass joined to its program and to one slot's textures, so that running it is cheap."""

    def __init__(
        self,
        step: Pass,
        kernel: Program | None,
        profile: Profile,
        inputs: Mapping[str, Copy],
        outputs: Sequence[Copy],
        targets: Targets,
    ) -> None:
        self._step, self._kernel, self._profile = step, kernel, profile
        self._gpu, self._targets, self._inputs = targets.gpu, targets, inputs
        self._outputs = [
            (copy, target.name in step.reads.values())
            for copy, target in zip(outputs, step.targets, strict=True)
        ]
        width, height = step.size
        sizes = {"target_size": step.size, "target_texel": (1 / width, 1 / height)}
        self._uniforms = {**sizes, **step.uniforms}
        self._whole, across = (0, 0, width, height), profile.tile_width(step)
        self._tiles = [(x, 0, min(across, width - x), height) for x in range(0, width, across)]
        # A masked kernel has a workgroup, or a point, for each tile.
        masked = step.mask or step.view_mask
        self._groups = columns, rows = tile_count(step.size, MASK_TILE if masked else _WORKGROUP)
        self._shape = (moderngl.POINTS, columns * rows) if masked else (moderngl.TRIANGLES, 3)
        if step.splats:
            self._shape = moderngl.POINTS, step.splats
        # A point is clipped by its centre, so the viewport holds partial tiles whole.
        self._viewport = (0, 0, columns * MASK_TILE, rows * MASK_TILE) if masked else self._whole

    def launch(self, run: Run, crop: Tile | None = None, may_patch: bool = False) -> None:
        """If it `may_patch`, its targets are right already where nothing moves."""
        uniforms = {"view_index": run.view, **run.uniforms, **self._uniforms}
        for sampler, copy in self._inputs.items():
            uniforms[sampler] = copy.textures[0]
        if self._step.draw:
            self._gpu.upload(run.blocks, run.blocks)
            self._draw(self._step.draw, run, uniforms, crop, may_patch)
        elif self._kernel:
            self._gpu.upload(run.blocks, self._kernel.blocks)
            self._kernel.bind(uniforms)
            self._run_kernel(self._kernel, run.view, crop)
        else:
            raise InputError(f"{self._step.name}: it has no shader to run")

    def _run_kernel(self, kernel: Program, view: int, crop: Tile | None) -> None:
        step, gpu = self._step, self._gpu
        outputs = [copy.for_writing(ping_pongs) for copy, ping_pongs in self._outputs]
        framebuffer = self._targets.framebuffer(outputs)
        if step.fill is not None and not (step.additive and view):
            # Without a viewport, the last pass's scissor would cut the clear short.
            gpu.driver.submit(framebuffer.clear, step.fill, viewport=self._whole)
        if kernel.is_compute:
            outputs[0].bind_to_image(0, read=step.additive, write=True)
            gpu.driver.submit(kernel.handle.run, *self._groups)
            gpu.driver.submit(gpu.context.memory_barrier)
            return
        if (step.additive or step.splats) and self._profile.blends:
            adding = {"blend_equation": moderngl.FUNC_ADD, "blend_func": (moderngl.ONE,) * 2}
            gpu.state.enable(moderngl.PROGRAM_POINT_SIZE | moderngl.BLEND, **adding)
        else:
            gpu.state.enable(moderngl.PROGRAM_POINT_SIZE)
        for _ in self._each_tile(framebuffer, self._viewport, crop):
            gpu.draw_generated(kernel, *self._shape)

    def _draw(
        self,
        how: Draw,
        run: Run,
        uniforms: Uniforms,
        crop: Tile | None,
        may_patch: bool,
    ) -> None:
        step, drawn, is_patch = self._step, run.draw_list, False
        if may_patch and drawn and not (crop or self._profile.discarded):
            crop, drawn = self._patch(drawn)
            is_patch = True
        outputs = [copy.for_writing(ping_pongs, is_patch) for copy, ping_pongs in self._outputs]
        framebuffer = self._targets.framebuffer(outputs)
        for tile in self._each_tile(framebuffer, self._whole, crop):
            cleared = self._whole if crop and not is_patch else tile
            if not (step.additive and run.view):
                self._gpu.driver.submit(framebuffer.clear, *how.clear, viewport=cleared)
            if drawn and step.mask:
                self._mask_by_depth(outputs[-1], uniforms, tile)
                self._gpu.state.use(framebuffer, depth_mask=False)
            if drawn:
                drawn.draw(step, how, uniforms)

    def _patch(self, drawn: DrawList) -> tuple[Tile, DrawList]:
        """The texels that what moves can cover, and all that must be drawn there."""
        size, corners = self._step.size, drawn.moving_corners()
        low = [
            max(math.floor(x * n) - _PATCH_MARGIN, 0) for x, n in zip(corners[0], size, strict=True)
        ]
        high = [
            min(math.ceil(x * n) + _PATCH_MARGIN, n) for x, n in zip(corners[1], size, strict=True)
        ]
        part = drawn.within(np.divide(low, size), np.divide(high, size), self._step.name)
        return (low[0], low[1], high[0] - low[0], high[1] - low[1]), part

    def _mask_by_depth(self, depth: moderngl.Texture, uniforms: Uniforms, tile: Tile) -> None:
        """Covers a draw's unwanted tiles at the near plane, so that no fragment is shaded there."""
        gpu, cover = self._gpu, self._targets.framebuffer([depth])
        program = gpu.program(COVER_DEFINES, **COVER_STAGES)
        program.bind(uniforms)
        gpu.state.use(cover, viewport=self._viewport, scissor=tile)
        gpu.state.enable(moderngl.PROGRAM_POINT_SIZE | moderngl.DEPTH_TEST)
        gpu.draw_generated(program, *self._shape)

    def _each_tile(
        self, framebuffer: moderngl.Framebuffer, viewport: Tile, crop: Tile | None
    ) -> Iterator[Tile]:
        """Binds the framebuffer, and scissors it to each column that is to be drawn."""
        gpu, discarded = self._gpu, self._profile.discarded
        for tile in [crop] if crop else self._tiles:
            state = {"viewport": viewport, "scissor": tile, "depth_mask": True}
            gpu.driver.submit(gpu.state.use, framebuffer, **state)
            if discarded and not (self._step.mask or self._step.additive):
                gpu.driver.submit(framebuffer.clear, *discarded, viewport=tile)
            yield tile
