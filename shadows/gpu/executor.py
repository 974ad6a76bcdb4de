"""Runs a list of passes. It knows nothing of shadows.

It allocates their targets, skips a kept pass whose inputs are unchanged, ping-pongs, times, and
lets a Job pause between two passes.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from numpy.typing import NDArray

from shadows.errors import InputError
from shadows.gpu.cache import Chain, kept_chains
from shadows.gpu.context import Gpu, Texture
from shadows.gpu.jobs import pause_if_due
from shadows.gpu.launch import BoundPass, Run, Tile, compile_kernel
from shadows.gpu.passes import Pass, Size, storage
from shadows.gpu.profile import Profile
from shadows.gpu.readback import Readback
from shadows.gpu.shaders import Program, stale
from shadows.gpu.targets import Copy, Targets
from shadows.gpu.timers import PassTimer

_PLAIN = Run()


class Executor:
    """The targets and programs of one list of passes."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu, self.targets, self.readback = gpu, Targets(gpu), Readback(gpu)
        self.profile, self.backend = Profile(), "fragment"
        self.crops: dict[Size, Tile] = {}  # fragment passes of a size draw only this part
        self.before_run: Callable[[Pass, Run], None] | None = None
        self._kernels: dict[str, Program] = {}  # this and the next two are by the pass's name
        self._inputs: dict[str, dict[str, str]] = {}
        self._chains: dict[str, Chain] = {}
        self._bound: dict[tuple[str, int, int], BoundPass] = {}  # by name, slot and light
        self._timer: PassTimer | None = None

    def load(
        self, passes: Sequence[Pass], profile: Profile, backend: str, kept_views: int = 0
    ) -> None:
        """If a program is refused, nothing has changed. If memory runs out, load another list."""
        kernels, inputs, written = {}, {}, set[str]()
        for step in passes:
            inputs[step.name] = step.inputs
            if step.shader and not step.draw:
                kernel = kernels[step.name] = compile_kernel(self.gpu, step, backend)
                inputs[step.name] = _samplers(step, kernel, written)
            written.update(target.name for target in step.targets)
        self.profile, self.backend = profile, backend
        self._kernels, self._inputs, self._bound = kernels, inputs, {}
        self._chains = kept_chains(passes, kernels, inputs)
        self.targets.allocate(storage(passes), kept_views)

    def release(self) -> None:
        self.targets.allocate({})
        self.readback.release()

    def invalidate(self) -> None:
        """Makes every pass run the next time that it is asked for."""
        for chain in self._chains.values():
            chain.finished.clear()

    @property
    def is_stale(self) -> bool:
        """Whether a file of its shaders has changed since they were loaded."""
        return bool(stale(self._kernels.values()))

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

    def run(self, step: Pass, run: Run = _PLAIN) -> None:
        """Runs one of the loaded passes, unless its targets hold that very result already.

        If they differ from it only by what has moved, a draw is cut down to the patch round that.
        """
        slot, chain = self.targets.slot(run.view, run.owner), self._chains.get(step.name)
        crop, may_patch = self.crops.get(step.size), False
        if chain:
            copies = [self._copy(name, run) for name in chain.targets]
            own_slot, inputs = slot if step.per_view else 0, chain.inputs(step, run, copies, crop)
            if chain.finished.get(own_slot) == inputs:
                return
            last = chain.finished.pop(own_slot, None)
            may_patch = last is not None and last.still == inputs.still

        if self.before_run:
            self.before_run(step, run)
        if not (bound := self._bound.get(key := (step.name, slot, run.light))):
            reads = {name: self._copy(each, run) for name, each in self._inputs[step.name].items()}
            writes = [self._copy(target.name, run) for target in step.targets]
            kernel = self._kernels.get(step.name)
            bound = BoundPass(step, kernel, self.profile, reads, writes, self.targets)
            self._bound[key] = bound
        with self._timed(step):
            bound.launch(run, crop, may_patch)

        if chain and step.name == chain.last:
            chain.finished[own_slot] = inputs
        pause_if_due(self.gpu.driver.finish)

    def write(self, step: Pass, texels: Callable[[], NDArray[Any]]) -> None:
        """Runs a pass on the CPU: `texels` gives its target's contents, bottom row first."""
        with self._timed(step):
            self.targets.copy(step.targets[0].name).for_writing().write(texels())
        pause_if_due(self.gpu.driver.finish)

    def clear(self, name: str, value: float) -> None:
        """Fills a shared target, in place of the passes that write it."""
        texture = self.targets.copy(name).for_writing()
        framebuffer = self.targets.framebuffer([texture])
        self.gpu.driver.submit(framebuffer.clear, value, viewport=(0, 0, *texture.size))

    def texture(self, name: str, run: Run = _PLAIN) -> Texture:
        return self._copy(name, run).textures[0]

    def read(self, name: str, run: Run = _PLAIN) -> NDArray[Any]:
        """A target as rows × columns × channels, in its own type, bottom row first."""
        return self.readback.now(self.texture(name, run))

    def probe(self, step: Pass, run: Run) -> NDArray[Any]:
        """Runs a kernel that is not in the list, on the targets as they stand, and reads it."""
        return self.probe_later(step, run)()

    def probe_later(self, step: Pass, run: Run) -> Callable[[], NDArray[Any]]:
        """As `probe`, but it does not wait. Call the result once, a frame later."""
        step, scratch = self.profile.adapted(step), Targets(self.gpu)
        kernel = compile_kernel(self.gpu, step, "fragment")
        inputs = _samplers(step, kernel, set(self.targets.storage))
        reads = {sampler: self._copy(name, run) for sampler, name in inputs.items()}
        try:
            scratch.allocate(storage([step]))
            result = scratch.copy(step.targets[0].name)
            BoundPass(step, kernel, self.profile, reads, [result], scratch).launch(run)
            return self.readback.later(result.textures[0])
        finally:
            scratch.allocate({})

    def _copy(self, name: str, run: Run) -> Copy:
        return self.targets.copy(name, self.targets.slot(run.view, run.owner), run.light)

    def _timed(self, step: Pass) -> AbstractContextManager[None]:
        return self._timer.measuring(step.name, bool(step.shader)) if self._timer else nullcontext()


def _samplers(step: Pass, kernel: Program, written: set[str]) -> dict[str, str]:
    """The target behind each sampler. One that is not listed may name an earlier target."""
    known = {name: name for name in written - {t.name for t in step.targets}} | step.inputs
    for sampler in kernel.samplers:
        if sampler not in known:
            raise InputError(f"{step.shader}: no earlier pass supplies its sampler {sampler!r}")
    return step.inputs | {sampler: known[sampler] for sampler in kernel.samplers}
