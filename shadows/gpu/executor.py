"""Runs a list of passes. It knows nothing of shadows.

It allocates their targets, skips a kept pass whose inputs are unchanged, ping-pongs, times, and
lets a Job pause between two passes.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from numpy.typing import NDArray

from shadows.errors import InputError
from shadows.gpu.cache import Chain, kept_chains, note_writes
from shadows.gpu.context import Gpu, Texture
from shadows.gpu.jobs import pause_if_due
from shadows.gpu.launch import BoundPass, blocks_of
from shadows.gpu.passes import Pass, storage
from shadows.gpu.profile import Profile
from shadows.gpu.programs import kernel_program
from shadows.gpu.readback import Readback
from shadows.gpu.run import Run, Turn
from shadows.gpu.scene import SCENE_SAMPLERS
from shadows.gpu.shaders import Program, stale
from shadows.gpu.targets import Copy, Pool, Targets
from shadows.gpu.timers import PassTimer

_PLAIN = Run()


class _Compiled(NamedTuple):
    """Of one list of passes, by the pass's name."""

    kernels: dict[str, Program]
    inputs: dict[str, dict[str, str]]
    chains: dict[str, Chain]


class Executor:
    """The targets and programs of one list of passes."""

    def __init__(self, gpu: Gpu, pool: Pool | None = None) -> None:
        self.gpu, self.targets, self.readback = gpu, Targets(gpu, pool), Readback(gpu)
        self.profile, self.backend = Profile(), "fragment"
        self.after_run: Callable[[Pass, Run, range], None] | None = None  # is told the views too
        self._variants: dict[Hashable, _Compiled] = {}
        self._bound: dict[object, Any] = {}  # passes and chains, joined to their copies
        self._timer: PassTimer | None = None

    def load(
        self,
        passes: Sequence[Pass],
        profile: Profile,
        backend: str,
        shared: Collection[str] = (),
        rows: int = 1,
        variants: Mapping[Any, Sequence[Pass]] | None = None,
    ) -> None:
        """If a program is refused, nothing has changed. If memory runs out, load another list.

        `variants` are the same passes at other sizes, which a run may ask for by their key.
        """
        lists = {None: passes, **(variants or {})}
        self._variants = {key: self._compile_all(each, backend) for key, each in lists.items()}
        self.profile, self.backend, self._bound = profile, backend, {}
        self.targets.allocate({key: storage(each) for key, each in lists.items()}, shared, rows)

    def release(self) -> None:
        self.targets.allocate({})
        self.readback.release()

    def invalidate(self) -> None:
        """Makes every pass run the next time that it is asked for."""
        for variant in self._variants.values():
            for chain in variant.chains.values():
                chain.ran.clear()

    @property
    def is_stale(self) -> bool:
        """Whether a file of its shaders has changed since they were loaded."""
        return bool(stale(p for each in self._variants.values() for p in each.kernels.values()))

    @contextmanager
    def timing(self, wanted: bool = True) -> Iterator[PassTimer]:
        """Times each pass that runs in the block."""
        timer = PassTimer(self.gpu.driver)
        self._timer = timer if wanted else None
        try:
            yield timer
        finally:
            self._timer = None

    def stop_timing(self) -> None:
        """The rest of the `timing` block does not count."""
        self._timer = None

    def run(self, steps: Sequence[Pass], run: Run = _PLAIN) -> None:
        """Runs some of the loaded passes. A kept one skips the views whose result it holds."""
        chains = self._variants[run.variant].chains
        for chain, members in groupby(steps, lambda step: chains.get(step.name)):
            if chain:
                self._run_kept(chain, list(members), run)
                continue
            for step in members:
                for page in _pages(step, run):
                    note_writes(self._launch([step], run, Turn(page)).outputs)

    def write(self, step: Pass, texels: Callable[[], NDArray[Any]]) -> None:
        """Runs a pass on the CPU: `texels` gives its target's contents, bottom row first."""
        with self._timed(step):
            self._for_writing(step.targets[0].name).write(texels())
        pause_if_due(self.gpu.driver.finish)

    def clear(self, name: str, value: float) -> None:
        """Fills a target that is no atlas, in place of the passes that write it."""
        framebuffer = self.targets.framebuffer([texture := self._for_writing(name)])
        self.gpu.driver.submit(framebuffer.clear, value, viewport=(0, 0, *texture.size))

    def texture(self, name: str, run: Run = _PLAIN, view: int = 0) -> Texture:
        return self.targets.copy(name, run, view // run.rows).texture

    def read(self, name: str, run: Run = _PLAIN, view: int = 0) -> NDArray[Any]:
        """One view's part of a target as rows × columns × channels, bottom row first."""
        texels = self.readback.now(self.texture(name, run, view))
        return _part(texels, self.targets.storage[run.variant][name].size[1], view)

    def probe(self, step: Pass, run: Run, view: int = 0) -> Callable[[], NDArray[Any]]:
        """Runs a kernel that is not in the list, for one view, on the targets as they stand.

        Call the result once, to read what it gave. A frame later, that need not wait.
        """
        target = replace(step.targets[0], scratch=not step.in_atlas)
        step = replace(step, targets=(target,), per_view=True, additive=False)
        step, scratch = self.profile.adapted(step), Targets(self.gpu)
        kernel, page = self._compile(step, "fragment"), view // run.rows
        inputs = _samplers(step, kernel, set(self.targets.storage.get(run.variant, ())))
        reads = {sampler: self.targets.copy(n, run, page) for sampler, n in inputs.items()}
        try:
            scratch.allocate({None: storage([step])}, rows=run.rows)
            result = scratch.copy(target.name, Run(rows=run.rows))
            bound = BoundPass(step, kernel, self.profile, reads, [result], scratch, run.rows)
            bound.launch(run, turn := Turn(range(view, view + 1)), blocks_of(run, turn))
            collect = self.readback.later(result.texture)
            return lambda: _part(collect(), step.size[1], view)
        finally:
            scratch.allocate({})

    def _run_kept(self, chain: Chain, steps: Sequence[Pass], run: Run) -> None:
        may_patch = bool(chain.first.draw and not (chain.passes[1:] or self.profile.discarded))
        for page in _pages(chain.first, run):
            if (key := (chain, _place(run, page))) not in self._bound:
                self._bound[key] = [self._copies(n, run, page) for n in (chain.reads, chain.writes)]
            reads, writes = self._bound[key]
            result = writes[0]
            for turn, inputs in chain.due(run, page, reads, result, may_patch).items():
                last = [result.made_from.pop(view, None) for view in turn.views]
                # A ping-pong must end in the texture that holds the other views.
                for copy in {*writes} - {*reads} if steps[0].name == chain.first.name else ():
                    copy.front = 0
                self._launch(steps, run, turn)
                if steps[-1].name == chain.passes[-1].name:
                    result.made_from.update(zip(turn.views, inputs, strict=True))
                    chain.ran.update((result, view) for view in turn.views)
                    if last != inputs:
                        note_writes(
                            writes, turn.views if steps[-1].in_atlas else None, not turn.patch
                        )

    def _launch(self, steps: Sequence[Pass], run: Run, turn: Turn) -> BoundPass:
        blocks, place = blocks_of(run, turn), _place(run, turn.views)
        for step in steps:
            bound: BoundPass = self._bound.get((step.name, place)) or self._bind(step, run, turn)
            if self._timer:
                with self._timed(step):
                    bound.launch(run, turn, blocks)
            else:
                bound.launch(run, turn, blocks)
            if self.after_run:
                self.after_run(step, run, turn.views)
            pause_if_due(self.gpu.driver.finish)
        return bound

    def _bind(self, step: Pass, run: Run, turn: Turn) -> BoundPass:
        variant = self._variants[run.variant]
        inputs, kernel = variant.inputs[step.name], variant.kernels.get(step.name)
        reads = dict(zip(inputs, self._copies(inputs.values(), run, turn.views), strict=True))
        writes = self._copies([target.name for target in step.targets], run, turn.views)
        bound = BoundPass(step, kernel, self.profile, reads, writes, self.targets, run.rows)
        self._bound[step.name, _place(run, turn.views)] = bound
        return bound

    def _copies(self, names: Collection[str], run: Run, views: range) -> list[Copy]:
        return [self.targets.copy(name, run, views.start // run.rows) for name in names]

    def _for_writing(self, name: str) -> Texture:
        note_writes([copy := self.targets.copy(name, _PLAIN)])
        return copy.texture

    def _compile_all(self, passes: Sequence[Pass], backend: str) -> _Compiled:
        kernels, inputs = {}, {}
        written = {target.name for step in passes for target in step.targets if target.history}
        for step in passes:
            inputs[step.name] = step.inputs
            if step.shader and not step.draw:
                kernel = kernels[step.name] = self._compile(step, backend)
                inputs[step.name] = _samplers(step, kernel, written)
            written.update(target.name for target in step.targets)
        chains = [Chain(members, kernels, inputs) for members in kept_chains(passes)]
        return _Compiled(kernels, inputs, {s.name: chain for chain in chains for s in chain.passes})

    def _compile(self, step: Pass, backend: str) -> Program:
        defines, stages = kernel_program(step, backend)
        return self.gpu.program(defines, **stages)

    def _timed(self, step: Pass) -> AbstractContextManager[None]:
        return self._timer.measuring(step.name, bool(step.shader)) if self._timer else nullcontext()


def _pages(step: Pass, run: Run) -> list[range]:
    """The views for which it runs, page by page of their atlases."""
    count = len(run.views) if step.per_view else 1
    if count <= run.rows:
        return [range(count)]
    return [range(first, min(first + run.rows, count)) for first in range(0, count, run.rows)]


def _place(run: Run, views: range) -> tuple[object, ...]:
    """All that decides which copies a pass takes."""
    return run.variant, run.rows, run.owner, run.light, run.shares, views.start // run.rows


def _part(texels: NDArray[Any], height: int, view: int) -> NDArray[Any]:
    bottom = view * height % len(texels)
    return texels[bottom : bottom + height]


def _samplers(step: Pass, kernel: Program, written: set[str]) -> dict[str, str]:
    """The target behind each sampler. One that is not listed may name an earlier target."""
    known = {name: name for name in written - {t.name for t in step.targets}} | step.inputs
    samplers = [sampler for sampler in kernel.samplers if sampler not in SCENE_SAMPLERS]
    for sampler in samplers:
        if sampler not in known:
            raise InputError(f"{step.shader}: no earlier pass supplies its sampler {sampler!r}")
    return step.inputs | {sampler: known[sampler] for sampler in samplers}
