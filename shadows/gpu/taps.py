"""Counts the texture reads of passes: the one cost that carries over to any hardware."""

from collections.abc import Sequence
from dataclasses import replace

from shadows.gpu.context import Gpu
from shadows.gpu.passes import Format, Pass, Target, Uniforms
from shadows.gpu.pipeline import Execution, Pipeline

_COUNTS = Target("tap_counts", Format.SINGLE)


class CountingPipeline(Pipeline):
    """Runs each `counted` pass once more, with a shader that writes how many taps it took."""

    def __init__(self, gpu: Gpu) -> None:
        super().__init__(gpu)
        self.counted: Sequence[Pass] = ()
        self.taps = 0.0

    def run(self, step: Pass, uniforms: Uniforms, view: int = 0, slot: int | None = None) -> None:
        for declared in (each for each in self.counted if each.name == step.name):
            reads = {"tile_mask": declared.mask, "view_mask": declared.view_mask, **declared.reads}
            textures = self.slot_textures(view if slot is None else slot)
            inputs = textures | {sampler: textures[name] for sampler, name in reads.items() if name}
            counting = replace(
                declared,
                targets=(_COUNTS,),
                uniforms={**step.uniforms, "view_index": view},
                defines={**declared.defines, "COUNT_TAPS": 1},
                reads=dict.fromkeys(inputs, ""),
                fill=0.0,
                additive=False,
            )
            scratch = Pipeline(self.gpu)
            scratch.allocate([counting], Execution("fragment", self.execution.defines))
            scratch.run(counting, {**uniforms, **inputs})
            self.taps += float(scratch.read(_COUNTS.name).sum(dtype=float))
            scratch.release()
        super().run(step, uniforms, view, slot)
