"""Time per pass: timer queries on a GPU, and the wall clock on a software renderer."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from time import perf_counter
from typing import Any

import moderngl

_UNTIMED = nullcontext()


class Timer:
    """Keeps the time of each pass, and tells the driver's time from Python's."""

    def __init__(self, context: moderngl.Context, use_queries: bool) -> None:
        self.driver_seconds = 0.0  # spent drawing, dispatching, clearing and waiting, ever
        self._enabled = self._dry = False
        self._context = context
        self._use_queries = use_queries  # llvmpipe's queries miss its worker threads
        self._spare: list[moderngl.Query] = []
        self._pending: list[tuple[str, moderngl.Query]] = []
        self._milliseconds: dict[str, float] = defaultdict(float)

    def submit(self, call: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        """Makes a call in which the driver does the work, so that it is not Python's time."""
        if not self._dry:
            start = perf_counter()
            call(*args, **kwargs)
            self.driver_seconds += perf_counter() - start

    @contextmanager
    def dry_run(self) -> Iterator[None]:
        """In here nothing is drawn, though uniforms and buffers are still sent."""
        self._dry = True
        try:
            yield
        finally:
            self._dry = False

    @contextmanager
    def recording(self, wanted: bool = True) -> Iterator[None]:
        """Passes are timed only in here: timing them stalls a software renderer."""
        self._enabled = wanted
        try:
            yield
        finally:
            self._enabled = False

    def measure(self, name: str) -> AbstractContextManager[None]:
        """Adds the time of what is drawn in here to the pass of this name."""
        return self._measuring(name) if self._enabled else _UNTIMED

    def timed(self, name: str, call: Callable[..., object], *args: Any) -> None:
        """Makes the call inside `measure`, at less cost while nothing is recorded."""
        if self._enabled:
            with self._measuring(name):
                call(*args)
        else:
            call(*args)

    @contextmanager
    def _measuring(self, name: str) -> Iterator[None]:
        if self._use_queries:
            query = self._spare.pop() if self._spare else self._context.query(time=True)
            with query:
                yield
            self._pending.append((name, query))
        else:
            with self.on_the_cpu(name):
                yield

    @contextmanager
    def on_the_cpu(self, name: str) -> Iterator[None]:
        """As `measure`, by the wall clock."""
        self.submit(self._context.finish)
        start = perf_counter()
        yield
        self.submit(self._context.finish)
        if self._enabled:
            self._milliseconds[name] += (perf_counter() - start) * 1e3

    def collect(self) -> dict[str, float]:
        """Milliseconds per pass since the last call. Waits for the GPU to finish them."""
        for name, query in self._pending:
            self._milliseconds[name] += query.elapsed / 1e6
            self._spare.append(query)
        self._pending.clear()
        result = dict(self._milliseconds)
        self._milliseconds.clear()
        return result
