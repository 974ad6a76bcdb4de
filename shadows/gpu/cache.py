"""Decides for which views a kept pass can be skipped, from what it reads."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from shadows.gpu.passes import MOST_VIEWS, Pass, Tile
from shadows.gpu.run import Run, Turn
from shadows.gpu.shaders import Program
from shadows.gpu.targets import Copy

_VERSIONS = count(1)


class Inputs(NamedTuple):
    """All that one view's result depends on."""

    still: object
    moving: object  # what changes only the texels that moving casters can cover


class Chain:
    """Passes that are skipped or run together, since each overwrites what the one before wrote.

    A flood is one chain. Most passes are a chain by themselves.
    """

    def __init__(
        self,
        passes: Sequence[Pass],
        kernels: Mapping[str, Program],
        inputs: Mapping[str, Mapping[str, str]],
    ) -> None:
        self.passes, self.first = passes, passes[0]
        self._programs = [kernels[step.name] for step in passes if step.name in kernels]
        targets = {target.name: target for step in passes for target in step.targets}
        self.takes_turns = any(target.scratch for target in targets.values())
        self.writes = sorted(targets, key=lambda name: targets[name].scratch)
        read = {name for step in passes for name in inputs[step.name].values()}
        self.reads = [name for name in read if name not in targets or targets[name].history]
        self._blocks = {name for program in self._programs for name in program.blocks}
        self._uniforms = {name for program in self._programs for name in program.uniforms}
        self._draws = [step for step in passes if step.draw]
        if any(step.is_of_one_view for step in self._draws):
            self._blocks.add("MapUniforms")
        self.ran: set[tuple[Copy, int]] = set()  # the results that this executor has made itself

    def inputs(self, run: Run, page: range, reads: Sequence[Copy]) -> list[Inputs]:
        """Of each view. `reads` are the copies of those targets."""
        if self.first.coarse:
            return [Inputs((self.passes, run.views[view].epoch), None) for view in page]
        drawn = [run.draw_list(step) for step in self._draws] if run.draw_list else []
        uniforms = [value for name, value in run.uniforms.items() if name in self._uniforms]
        own = [name for name in self._blocks if name in run.views[0].blocks]
        blocks = [run.blocks.get(name) for name in self._blocks if name not in own]
        common, each = (self.passes, self._programs, uniforms, blocks), []
        for view in page:
            still: list[object] = [common, *map(run.views[view].blocks.get, own)]
            moving: list[object] = []
            for copy in reads:
                still.append(copy.versions[view][1])
                moving.append(copy.versions[view])
            for draw_list in drawn:
                still.append(draw_list.selected(view))
                moving.append(draw_list.moment(view))
            each.append(Inputs(still, moving))
        return each

    def due(
        self, run: Run, page: range, reads: Sequence[Copy], result: Copy, may_patch: bool
    ) -> dict[Turn, list[Inputs]]:
        """The turns that would bring a page's views up to date, and the inputs of each view."""
        turns: list[tuple[int, Tile | None, list[Inputs]]] = []  # each from its first view on
        next_view = None  # that could join the last of them
        for view, inputs in zip(page, self.inputs(run, page, reads), strict=True):
            last, patch = result.made_from.get(view), None
            if last and (result, view) in self.ran:
                if last == inputs:
                    continue
                if may_patch and run.draw_list and last.still == inputs.still:
                    patch = run.draw_list(self.first).patch(view, self.first.size)
            if patch or view != next_view:
                turns.append((view, patch, []))
            turns[-1][2].append(inputs)
            next_view = None if patch or self.takes_turns else view + 1
        return {Turn(range(view, view + len(each)), patch): each for view, patch, each in turns}


def note_writes(
    copies: Sequence[Copy], views: Sequence[int] | None = None, whole: bool = True
) -> None:
    """Gives these views a new version, or else all of them."""
    version = next(_VERSIONS)
    for copy in copies:
        if views is None:
            copy.versions = [(version, version)] * MOST_VIEWS
        for view in views or ():
            copy.versions[view] = version, version if whole else copy.versions[view][1]


def kept_chains(passes: Sequence[Pass]) -> Iterator[Sequence[Pass]]:
    """Cuts the list wherever no target is written, and no scratch is read, on both sides."""
    last_use = {t.name: number for number, step in enumerate(passes) for t in step.targets}
    scratch = {target.name for step in passes for target in step.targets if target.scratch}
    for number, step in enumerate(passes):
        last_use |= {n: max(number, last_use[n]) for n in step.inputs.values() if n in scratch}
    start = end = 0
    for number, step in enumerate(passes):
        end = max(end, *(last_use[target.name] for target in step.targets))
        if number == end:
            chain, start = passes[start : end + 1], end + 1
            if all(e.kept and e.per_view == step.per_view and not e.additive for e in chain):
                yield chain
