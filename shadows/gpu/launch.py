"""The OpenGL calls of one pass, on either backend."""

from collections.abc import Hashable, Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

import moderngl

from shadows.errors import InputError
from shadows.gpu.context import Gpu
from shadows.gpu.passes import MASK_TILE, Format, Pass, Uniforms, blocks
from shadows.gpu.profile import Profile
from shadows.gpu.scene import DrawList
from shadows.gpu.shaders import Program
from shadows.gpu.targets import Copy, Targets

Tile = tuple[int, int, int, int]  # left, bottom, width and height

_WORKGROUP = 8  # local_size in kernel.comp


class Run(NamedTuple):
    """What one run of a pass is given."""

    blocks: Mapping[str, bytes] = MappingProxyType({})
    uniforms: Uniforms = MappingProxyType({})  # those that the pass does not set itself
    view: int = 0  # counts the runs of a per-view pass
    owner: Hashable = None  # names a view that would like to keep its targets for the next frame
    draw_list: DrawList | None = None


def compile_kernel(gpu: Gpu, step: Pass, backend: str) -> Program:
    """The pass's `kernel`, inside the wrapper of this backend."""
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
        return gpu.program(defines, vertex=(*body, "gpu/splat.vert"), fragment=("gpu/splat.frag",))
    if backend == "compute":
        return gpu.program(defines, compute=(*body, "gpu/kernel.comp"))
    vertex = "gpu/tiles.vert" if masked else "gpu/screen.vert"
    return gpu.program(defines, vertex=(vertex,), fragment=(*body, "gpu/kernel.frag"))


class BoundPass:
    """A pass joined to its program and to one slot's textures, so that running it is cheap."""

    def __init__(
        self,
        step: Pass,
        kernel: Program | None,
        profile: Profile,
        inputs: Mapping[str, Copy],
        targets: Targets,
        slot: int,
    ) -> None:
        self._step, self._kernel, self._profile = step, kernel, profile
        self._gpu, self._targets, self._inputs = targets.gpu, targets, inputs
        self._outputs = [
            (targets.copy(each.name, slot), each.name in step.reads.values())
            for each in step.targets
        ]
        width, height = step.size
        sizes = {"target_size": step.size, "target_texel": (1 / width, 1 / height)}
        self._uniforms = {**step.uniforms, **sizes}
        self._whole, across = (0, 0, width, height), profile.tile_width(step)
        self._tiles = [(x, 0, min(across, width - x), height) for x in range(0, width, across)]
        # A masked kernel has a workgroup, or a point, for each tile.
        masked = step.mask or step.view_mask
        self._groups = columns, rows = blocks(step.size, MASK_TILE if masked else _WORKGROUP)
        self._shape = (moderngl.POINTS, columns * rows) if masked else (moderngl.TRIANGLES, 3)
        if step.splats:
            self._shape = moderngl.POINTS, step.splats
        # A point is clipped by its centre, so the viewport holds partial tiles whole.
        self._viewport = (0, 0, columns * MASK_TILE, rows * MASK_TILE) if masked else self._whole

    def launch(self, run: Run, crop: Tile | None = None) -> None:
        step, kernel, gpu = self._step, self._kernel, self._gpu
        uniforms = {"view_index": run.view, **run.uniforms, **self._uniforms}
        for sampler, copy in self._inputs.items():
            uniforms[sampler] = copy.textures[0]
        outputs = [copy.for_writing(ping_pongs) for copy, ping_pongs in self._outputs]
        framebuffer = self._targets.framebuffer(outputs)
        if step.draw:
            gpu.upload(run.blocks, run.blocks)
            framebuffer.depth_mask = True
            for tile in self._each_tile(framebuffer, crop):
                cleared = self._whole if crop else tile
                gpu.driver.submit(framebuffer.clear, *step.draw.clear, viewport=cleared)
                if not run.draw_list:
                    continue
                if step.mask:
                    self._mask_by_depth(outputs[-1], uniforms, framebuffer)
                run.draw_list.draw(step, step.draw, uniforms)
            return
        if not kernel:
            raise InputError(f"{step.name}: it has no shader to run")
        gpu.upload(run.blocks, kernel.blocks)
        kernel.bind(uniforms)
        if step.fill is not None and not (step.additive and run.view):
            # Without a viewport, the last pass's scissor would cut the clear short.
            gpu.driver.submit(framebuffer.clear, step.fill, viewport=self._whole)
        if kernel.is_compute:
            outputs[0].bind_to_image(0, read=step.additive, write=True)
            gpu.driver.submit(kernel.handle.run, *self._groups)
            gpu.driver.submit(gpu.context.memory_barrier)
            return
        if (step.additive or step.splats) and self._profile.blends:
            gpu.context.enable_only(moderngl.PROGRAM_POINT_SIZE | moderngl.BLEND)
            gpu.context.blend_func = gpu.context.ONE, gpu.context.ONE
        else:
            gpu.context.enable_only(moderngl.PROGRAM_POINT_SIZE)
        for _ in self._each_tile(framebuffer, crop):
            gpu.draw_generated(kernel, *self._shape)

    def _mask_by_depth(
        self, depth: moderngl.Texture, uniforms: Uniforms, framebuffer: moderngl.Framebuffer
    ) -> None:
        """Covers a draw's unwanted tiles at the near plane, so that no fragment is shaded there."""
        gpu, cover = self._gpu, self._targets.framebuffer([depth])
        defines = {"MASK_TILE": MASK_TILE, "TILE_MASKED": 1, "VIEW_MASKED": 0, "COVERS": 1}
        program = gpu.program(defines, vertex=("gpu/tiles.vert",), fragment=("gpu/nothing.frag",))
        program.bind(uniforms)
        cover.viewport = self._viewport
        cover.use()
        gpu.context.enable_only(moderngl.PROGRAM_POINT_SIZE | moderngl.DEPTH_TEST)
        gpu.draw_generated(program, *self._shape)
        framebuffer.viewport, framebuffer.depth_mask = self._whole, False
        framebuffer.use()

    def _each_tile(self, framebuffer: moderngl.Framebuffer, crop: Tile | None) -> Iterator[Tile]:
        """Binds the framebuffer, and scissors it to each column that is to be drawn."""
        submit, discarded = self._gpu.driver.submit, self._profile.discarded
        framebuffer.viewport = self._viewport
        submit(framebuffer.use)
        for tile in [crop] if crop else self._tiles:
            framebuffer.scissor = tile
            if discarded and not (self._step.mask or self._step.additive):
                submit(framebuffer.clear, *discarded, viewport=tile)
            yield tile
