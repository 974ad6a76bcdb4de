"""Decides which kept passes can be skipped, from what they read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from shadows.gpu.launch import Run
from shadows.gpu.passes import Pass
from shadows.gpu.shaders import Program
from shadows.gpu.targets import Copy


class Inputs(NamedTuple):
    """All that a chain's result depends on."""

    still: object
    moving: object  # what changes only the texels that moving casters can cover


@dataclass
class Chain:
    """Passes that are skipped or run together, since each overwrites what the one before wrote.

    A flood is one chain. Most passes are a chain by themselves.
    """

    last: str  # the name of its last pass
    targets: Sequence[str]  # all that it reads from outside itself
    blocks: Sequence[str]
    uniforms: Sequence[str]
    finished: dict[int, Inputs] = field(default_factory=dict)  # by slot: what it last ran on

    def inputs(self, step: Pass, run: Run, copies: Sequence[Copy], crop: object) -> Inputs:
        """`copies` are those of its `targets`."""
        if step.coarse:
            return Inputs((run.epoch, crop), None)
        drawn = run.draw_list
        still = (
            [copy.whole_version for copy in copies],
            run.blocks if step.draw else [run.blocks.get(name) for name in self.blocks],
            [run.uniforms.get(name) for name in self.uniforms],
            run.view if "view_index" in self.uniforms else None,
            drawn and drawn.selected,
            crop,
        )
        return Inputs(still, ([copy.version for copy in copies], drawn and drawn.moment))


def kept_chains(
    passes: Sequence[Pass], kernels: Mapping[str, Program], inputs: Mapping[str, Mapping[str, str]]
) -> dict[str, Chain]:
    """The chain of each pass that may be skipped. All three are by the pass's name."""
    chains: dict[str, Chain] = {}
    for members in _split(passes):
        if all(step.kept for step in members):
            programs = [kernels[step.name] for step in members if step.name in kernels]
            read = {name for step in members for name in inputs[step.name].values()}
            read -= {t.name for step in members for t in step.targets if not t.history}
            blocks = {name for program in programs for name in program.blocks}
            uniforms = {name for program in programs for name in program.uniforms}
            chain = Chain(members[-1].name, [*read], [*blocks], [*uniforms])
            chains |= {step.name: chain for step in members}
    return chains


def _split(passes: Sequence[Pass]) -> Iterator[Sequence[Pass]]:
    """Cuts the list wherever no target is written on both sides of the cut."""
    last_write = {t.name: number for number, step in enumerate(passes) for t in step.targets}
    start = end = 0
    for number, step in enumerate(passes):
        end = max(end, *(last_write[target.name] for target in step.targets))
        if number == end:
            yield passes[start : end + 1]
            start = end + 1
