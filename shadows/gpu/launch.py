"""The OpenGL calls of one pass, on either backend."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import moderngl

from shadows.errors import InputError
from shadows.gpu.blocks import Blocks, block
from shadows.gpu.draw_list import BLENDS
from shadows.gpu.passes import MASK_TILE, MOST_VIEWS, Blend, Draw, Pass, Tile, tile_count
from shadows.gpu.profile import Profile
from shadows.gpu.programs import cover_program
from shadows.gpu.run import Run, Turn
from shadows.gpu.shaders import Program
from shadows.gpu.targets import Copy, Targets

_WORKGROUP = 8  # local_size in kernel.comp


def blocks_of(run: Run, turn: Turn) -> Blocks:
    return {**run.blocks, **_atlas_block(turn.views.start, run.rows)}


@cache
def _atlas_block(first_view: int, rows: int) -> Blocks:
    places = [number for view in range(MOST_VIEWS) for number in (view % rows, 1 / rows, 0, 0)]
    return block("atlas", first_view=first_view, atlas_rows=rows, atlas_places=places)


class BoundPass:
    """A pass joined to its program and to one page's textures, so that running it is cheap."""

    def __init__(
        self,
        step: Pass,
        kernel: Program | None,
        profile: Profile,
        inputs: Mapping[str, Copy],
        outputs: Sequence[Copy],
        targets: Targets,
        rows: int,
    ) -> None:
        self._step, self._kernel, self._profile, self.outputs = step, kernel, profile, outputs
        self._gpu, self._targets, self._inputs = targets.gpu, targets, inputs
        self._is_cropped = not (step.is_of_one_view or (step.kept and step.fill is None))
        pairs = zip(outputs, step.targets, strict=True)
        self._ping_ponged = [copy for copy, each in pairs if each.name in step.reads.values()]
        (width, height), self._rows = step.size, rows if step.in_atlas else 1
        sizes = {"target_size": step.size, "target_texel": (1 / width, 1 / height)}
        self._uniforms = {**sizes, "row_height": height, **step.uniforms}
        self._whole, across = (0, 0, width, self._rows * height), profile.tile_width(step)
        self._columns = [
            (x, 0, min(across, width - x), self._whole[3]) for x in range(0, width, across)
        ]
        across, up = tile_count(step.size, MASK_TILE)
        self._shape, self._viewport = (moderngl.TRIANGLE_STRIP, 4), self._whole
        if step.splats:
            self._shape = moderngl.POINTS, step.splats
        elif step.is_masked:  # see kernel.vert
            self._shape = moderngl.POINTS, across * up
            self._viewport = 0, 0, across * MASK_TILE, up * MASK_TILE + (self._rows - 1) * height

    def launch(self, run: Run, turn: Turn, blocks: Blocks) -> None:
        step, uniforms = self._step, {**run.uniforms, **self._uniforms}
        for sampler, copy in self._inputs.items():
            uniforms[sampler] = copy.textures[copy.front]
        for copy in self._ping_ponged:
            copy.front = 1 - copy.front
        outputs = [copy.textures[copy.front] for copy in self.outputs]
        if step.draw:
            self._draw(step.draw, run, turn, outputs, uniforms, blocks)
        elif self._kernel:
            self._gpu.uniforms.bind(blocks, self._kernel.blocks)
            crop = run.crops.get(step.size) if self._is_cropped else None
            self._run_kernel(self._kernel, turn.views, outputs, uniforms, crop)
        else:
            raise InputError(f"{step.name}: it has no shader to run")

    def _run_kernel(
        self,
        kernel: Program,
        views: range,
        outputs: Sequence[moderngl.Texture],
        uniforms: dict[str, Any],
        crop: Tile | None,
    ) -> None:
        step, gpu, framebuffer = self._step, self._gpu, self._targets.framebuffer(outputs)
        if step.fill is not None and not (step.additive and views.start):
            gpu.driver.submit(framebuffer.clear, step.fill, viewport=self._part(views))
        if kernel.is_compute:
            left, bottom, width, height = crop or (0, 0, *step.size)
            first = left // _WORKGROUP, bottom // _WORKGROUP
            across, up = tile_count((left + width, bottom + height), _WORKGROUP)
            kernel.bind(uniforms | {"first_group": first, "view_count": len(views)})
            outputs[0].bind_to_image(0, read=step.additive, write=True)
            deep = 1 if step.additive else len(views)
            gpu.driver.submit(kernel.handle.run, across - first[0], up - first[1], deep)
            gpu.driver.submit(gpu.context.memory_barrier)
            return
        kernel.bind(uniforms)
        if (step.additive or step.splats) and self._profile.blends:
            gpu.state.enable(moderngl.BLEND, **BLENDS[Blend.SUM])
        else:
            gpu.state.enable()
        for column in [crop] if crop else self._columns:
            self._begin(framebuffer, self._viewport, column)
            gpu.draw_generated(kernel, *self._shape, len(views))

    def _draw(
        self,
        how: Draw,
        run: Run,
        turn: Turn,
        outputs: Sequence[moderngl.Texture],
        uniforms: dict[str, Any],
        blocks: Blocks,
    ) -> None:
        assert run.draw_list
        step, gpu, framebuffer = self._step, self._gpu, self._targets.framebuffer(outputs)
        drawn, part = run.draw_list(step), self._part(turn.views, turn.patch)
        for column in [part] if turn.patch else self._columns:
            self._begin(framebuffer, self._whole, column)
            if not (step.additive and turn.views.start):
                cleared = column if self._columns[1:] else part
                gpu.driver.submit(framebuffer.clear, *how.clear, viewport=cleared)
            # Unwanted tiles are covered at the near plane, so nothing is shaded there.
            if step.mask:
                defines, stages = cover_program(step)
                cover = gpu.program(defines, **stages)
                gpu.uniforms.bind(blocks, cover.blocks)
                cover.bind(uniforms)
                depth = self._targets.framebuffer(outputs[-1:])
                gpu.state.use(depth, viewport=self._viewport, scissor=column)
                gpu.state.enable()
                gpu.draw_generated(cover, *self._shape, len(turn.views))
                gpu.state.use(framebuffer, depth_mask=False)
            drawn.draw(step, how, turn.views, turn.patch, uniforms, blocks)

    def _part(self, views: range, patch: Tile | None = None) -> Tile:
        """Of the target, that these views take."""
        (width, height), in_rows = self._step.size, self._rows > 1
        left, bottom, *size = patch or (0, 0, width, height * (len(views) if in_rows else 1))
        return left, bottom + views.start % self._rows * height, size[0], size[1]

    def _begin(self, framebuffer: moderngl.Framebuffer, viewport: Tile, column: Tile) -> None:
        """Binds the framebuffer, and scissors it to the column."""
        submit, discarded = self._gpu.driver.submit, self._profile.discarded
        submit(self._gpu.state.use, framebuffer, viewport=viewport, scissor=column, depth_mask=True)
        if discarded and not (self._step.mask or self._step.additive):
            submit(framebuffer.clear, *discarded, viewport=column)
