"""Allocates the targets of a list of passes, and runs the passes."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.errors import InputError, UnavailableError
from shadows.gpu.context import Gpu
from shadows.gpu.passes import MASK_TILE, Format, Pass, Size, Target, Uniforms, blocks, target_views
from shadows.gpu.shaders import Program, stale

Rgba = tuple[float, float, float, float]
Textures = dict[str, moderngl.Texture]
Tile = tuple[int, int, int, int]

_WORKGROUP = 8  # local_size in kernel.comp
_NUMPY_TYPES = {"f1": np.uint8, "nu2": np.uint16, "f2": np.float16, "f4": np.float32}


@dataclass(frozen=True)
class Execution:
    """How a frame's passes are carried out."""

    backend: str
    defines: Mapping[str, int] = field(default_factory=dict)
    tile_widths: Mapping[str, int] = field(default_factory=dict)  # by pass: drawn once per column
    discarded: Rgba | None = None  # fills a target as it is bound
    blends: bool = True  # if not, an additive pass overwrites, and must discard what is not its own


class _Bound:
    """A pass joined to its program and to one view's textures, so that running it is cheap."""

    def __init__(self, gpu: Gpu, step: Pass, kernel: Program | None, textures: Textures) -> None:
        colors = [textures[target.name] for target in step.colors]
        depth = textures[step.depth.name] if step.depth else None
        self.framebuffer = gpu.context.framebuffer(colors, depth)
        self.kernel, self.image = kernel, colors[0] if colors else None
        self.additive, self.discardable = step.additive, not (step.mask or step.additive)
        self.fill = step.fill
        masked = step.mask or step.view_mask
        self.groups = columns, rows = blocks(step.size, MASK_TILE if masked else _WORKGROUP)
        if masked:  # a point is clipped by its centre, which for a partial tile may lie outside
            self.framebuffer.viewport = 0, 0, columns * MASK_TILE, rows * MASK_TILE
        self.shape = (moderngl.POINTS, columns * rows) if masked else (moderngl.TRIANGLES, 3)

        reads = {"tile_mask": step.mask, "view_mask": step.view_mask, **step.reads}
        samplers, used = (kernel.samplers, kernel.uniforms) if kernel else ([], frozenset[str]())
        self.inputs = [
            (i, name, textures.get(reads.get(name, name))) for i, name in enumerate(samplers)
        ]
        constants = {
            **step.uniforms,
            "target_size": step.size,
            "target_texel": (1 / step.size[0], 1 / step.size[1]),
        }
        self.constants = {name: constants[name] for name in used & constants.keys()}
        self.declared = step.uniforms
        self.variables = tuple(used - constants.keys() - {"view_index"})
        self.indexed = tuple(used & {"view_index"} - constants.keys())


class Pipeline:
    """The targets and programs of a list of passes.

    A *slot* is one copy of the targets that each view has to itself. Each is made when first used.
    """

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.execution = Execution("fragment")
        self.view_textures: list[Textures] = [{}]  # by slot; a shared target stands in each
        self.scissors: dict[Size, Tile] = {}  # fragment passes of such a size draw only this part
        self._allocated: dict[str, tuple[Target, Size, int]] = {}  # and 1 if each slot has its own
        self._copies: dict[str, list[moderngl.Texture]] = {}
        self._steps: dict[str, tuple[Pass, Program | None]] = {}
        self._bound: dict[str, dict[int, _Bound]] = {}

    @property
    def textures(self) -> Textures:
        """The shared targets, and the first view's own."""
        return self.view_textures[0]

    def allocate(self, passes: Sequence[Pass], execution: Execution, views: int = 1) -> None:
        """Makes exactly the targets that `passes` declare, keeping those that already fit.

        Up to `views` slots are kept. If a program is refused, nothing has changed. If memory runs
        out, it must be allocated again.
        """
        wanted = {
            name: (target, size, copies - 1)
            for name, (target, size, copies) in target_views(passes, 2).items()
        }
        steps = {
            s.name: (s, self._kernel(s, execution, wanted) if s.shader else None) for s in passes
        }
        self.gpu.unbind()
        for bound in self._bound.values():
            for each in bound.values():
                each.framebuffer.release()
        for name, held in self._allocated.items():
            copies = self._copies[name]
            while len(copies) > (views if wanted.get(name) == held else 0):
                copies.pop().release()
        self._copies = {name: self._copies.get(name, []) for name in wanted}
        self._allocated, self._steps, self.execution = wanted, steps, execution
        self._bound, self.view_textures = {name: {} for name in steps}, []
        self._add_slot()
        for step in passes:
            self._bind(step, 0)

    def release(self) -> None:
        self.allocate([], self.execution)

    @property
    def megabytes(self) -> float:
        """Of the targets that it holds now, in MiB."""
        held = (
            (t.format.texel_bytes * w * h, name) for name, (t, (w, h), _) in self._allocated.items()
        )
        return sum(size * len(self._copies[name]) for size, name in held) / 2**20

    @property
    def is_stale(self) -> bool:
        """Whether a file of its shaders has changed since it was allocated."""
        return bool(stale(kernel for _, kernel in self._steps.values() if kernel))

    def slot_textures(self, slot: int) -> Textures:
        while len(self.view_textures) <= slot:
            self._add_slot()
        return self.view_textures[slot]

    def runs_per_view(self, step: Pass) -> bool:
        return self._steps[step.name][0].per_view

    def draw(
        self, step: Pass, clear: Rgba, draw_geometry: Callable[[], None], slot: int = 0
    ) -> None:
        """Runs a geometry pass."""
        bound = self._bind(step, slot)
        with self.gpu.timer.measure(step.name):
            for tile in self._tiles(step, bound):
                cleared = (0, 0, *step.size) if step.size in self.scissors else tile
                self.gpu.timer.submit(bound.framebuffer.clear, *clear, viewport=cleared)
                draw_geometry()

    def clear(self, step: Pass, value: float) -> None:
        """Fills the pass's target, in place of running it."""
        self.gpu.timer.submit(
            self._bind(step, 0).framebuffer.clear, value, viewport=(0, 0, *step.size)
        )

    def run(self, step: Pass, uniforms: Uniforms, view: int = 0, slot: int | None = None) -> None:
        """Runs a full-screen pass: its GLSL `kernel(texel)`, once for each texel of its target.

        `view` counts the views of one light, and `slot` says where this one's targets are.
        """
        bound = self._bind(step, view if slot is None else slot)
        kernel = bound.kernel
        assert kernel
        for unit, name, texture in bound.inputs:
            (texture or uniforms[name]).use(unit)
        kernel.send(uniforms, bound.variables)
        kernel.send(bound.constants, bound.constants)
        kernel.send({"view_index": view}, bound.indexed)
        if step.uniforms is not bound.declared:
            kernel.send(step.uniforms, kernel.uniforms & step.uniforms.keys())
        self.gpu.timer.timed(step.name, self._launch, step, bound, kernel, view)

    def _bind(self, step: Pass, slot: int) -> _Bound:
        bound = self._bound[step.name]
        if slot not in bound:
            bound[slot] = _Bound(self.gpu, *self._steps[step.name], self.slot_textures(slot))
        return bound[slot]

    def _add_slot(self) -> None:
        slot, textures = len(self.view_textures), {}
        for name, (target, size, per_view) in self._allocated.items():
            copies = self._copies[name]
            if len(copies) <= slot * per_view:
                copies.append(self._texture(target, size))
            textures[name] = copies[slot * per_view]
        self.view_textures.append(textures)

    def _launch(self, step: Pass, bound: _Bound, kernel: Program, view: int) -> None:
        gpu, execution = self.gpu, self.execution
        if bound.fill is not None and not (bound.additive and view):
            # Without a viewport, the last pass's scissor would cut the clear short.
            gpu.timer.submit(bound.framebuffer.clear, bound.fill, viewport=(0, 0, *step.size))
        if execution.backend == "compute":
            assert bound.image
            bound.image.bind_to_image(0, read=bound.additive, write=True)
            gpu.timer.submit(kernel.handle.run, *bound.groups)
            gpu.timer.submit(gpu.context.memory_barrier)
            return
        if bound.additive and execution.blends:
            gpu.context.enable_only(moderngl.PROGRAM_POINT_SIZE | moderngl.BLEND)
            gpu.context.blend_func = gpu.context.ONE, gpu.context.ONE
        else:
            gpu.context.enable_only(moderngl.PROGRAM_POINT_SIZE)
        for _ in self._tiles(step, bound):
            gpu.draw_generated(kernel, *bound.shape)

    def read(self, name: str, view: int = 0) -> NDArray[Any]:
        """A colour target as rows × columns × channels, in its own type, bottom row first."""
        target, (width, height), _ = self._allocated[name]
        self.gpu.timer.submit(self.gpu.context.finish)  # so that the wait is not Python's time
        data = self.slot_textures(view)[name].read()
        return np.frombuffer(data, _NUMPY_TYPES[target.format.dtype]).reshape(height, width, -1)

    def _tiles(self, step: Pass, bound: _Bound) -> Iterable[Tile]:
        """Binds the targets, and gives each column that is to be drawn."""
        self.gpu.timer.submit(bound.framebuffer.use)
        if self.execution.tile_widths or self.execution.discarded or self.scissors:
            return self._scissored_tiles(step, bound)
        return ((0, 0, *step.size),)

    def _scissored_tiles(self, step: Pass, bound: _Bound) -> Iterator[Tile]:
        framebuffer, (width, height) = bound.framebuffer, step.size
        tile_width = self.execution.tile_widths.get(step.name, width)
        tiles = [(x, 0, min(tile_width, width - x), height) for x in range(0, width, tile_width)]
        for tile in [self.scissors[step.size]] if step.size in self.scissors else tiles:
            framebuffer.scissor = tile
            if self.execution.discarded and bound.discardable:
                self.gpu.timer.submit(framebuffer.clear, *self.execution.discarded, viewport=tile)
            yield tile
        framebuffer.scissor = (0, 0, width, height)

    def _texture(self, target: Target, size: Size) -> moderngl.Texture:
        if target.format is Format.DEPTH:
            texture = self.gpu.context.depth_texture(size)
            texture.compare_func = ""
        else:
            channels, dtype = target.format.channels, target.format.dtype
            texture = self.gpu.context.texture(size, channels, dtype=dtype)
        try:
            self.gpu.check_memory()
        except UnavailableError:
            texture.release()
            raise
        texture.filter = (moderngl.LINEAR if target.smooth else moderngl.NEAREST,) * 2
        texture.repeat_x = texture.repeat_y = False
        return texture

    def _kernel(self, step: Pass, execution: Execution, targets: Collection[str]) -> Program:
        """The pass's program. A sampler that it has not declared may still name a target."""
        masked = step.mask or step.view_mask
        defines = {
            **execution.defines,
            **step.defines,
            "MASK_TILE": MASK_TILE if masked else 0,
            "TILE_MASKED": bool(step.mask),
            "VIEW_MASKED": bool(step.view_mask),
            "UINT_TARGET": step.targets[0].format is Format.UINT4,
            "ADDITIVE_CHANNELS": step.additive * step.targets[0].format.channels,
        }
        body = ("gpu/kernel.glsl", step.shader)
        if execution.backend == "compute":
            kernel = self.gpu.program(defines, compute=(*body, "gpu/kernel.comp"))
        else:
            vertex = "gpu/tiles.vert" if masked else "gpu/screen.vert"
            fragment = (*body, "gpu/kernel.frag")
            kernel = self.gpu.program(defines, vertex=(vertex,), fragment=fragment)
        for name in kernel.samplers:
            if name not in (*step.reads, *targets, "tile_mask", "view_mask"):
                raise InputError(f"{step.shader}: nothing supplies its sampler {name!r}")
        return kernel
