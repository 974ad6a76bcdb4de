"""Time per pass: timer queries on a GPU, and the wall clock on a software renderer."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

import moderngl


class Driver:
    """Makes the calls in which the driver does the work, to tell its time from Python's."""

    def __init__(self, context: moderngl.Context, has_queries: bool) -> None:
        self.context = context
        self.has_queries = has_queries  # llvmpipe's miss its worker threads
        self.spare_queries: list[moderngl.Query] = []  # moderngl cannot release one
        self.seconds = 0.0  # spent drawing, dispatching, clearing and waiting, ever
        self._dry = False

    def submit(self, call: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        if not self._dry:
            start = perf_counter()
            call(*args, **kwargs)
            self.seconds += perf_counter() - start

    def finish(self) -> None:
        """Waits until the GPU has done all that it was given."""
        self.submit(self.context.finish)

    @contextmanager
    def dry_run(self) -> Iterator[None]:
        """In here nothing is drawn, though uniforms and buffers are still sent."""
        self._dry = True
        try:
            yield
        finally:
            self._dry = False


class PassTimer:
    """Adds up the milliseconds of each pass. That stalls a software renderer."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._pending: list[tuple[str, moderngl.Query]] = []
        self._milliseconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def measuring(self, name: str, on_the_gpu: bool) -> Iterator[None]:
        driver = self._driver
        if on_the_gpu and driver.has_queries:
            spare = driver.spare_queries
            with (query := spare.pop() if spare else driver.context.query(time=True)):
                yield
            self._pending.append((name, query))
        else:
            driver.finish()
            start = perf_counter()
            yield
            driver.finish()
            self._milliseconds[name] += (perf_counter() - start) * 1e3

    def collect(self) -> dict[str, float]:
        """The milliseconds of each pass. It waits for the GPU, if that is still at them."""
        for name, query in self._pending:
            self._milliseconds[name] += query.elapsed / 1e6
            self._driver.spare_queries.append(query)
        self._pending.clear()
        return dict(self._milliseconds)
