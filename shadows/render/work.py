"""Work that can be done a slice at a time, so that a window stays alive while it goes on."""

from collections.abc import Generator, Iterator
from time import perf_counter
from typing import TypeVar

from shadows.gpu.context import Gpu

T = TypeVar("T")

Work = Generator[None, None, T]  # it yields wherever it may be put aside, and returns its result


def finish(work: Work[T]) -> T:
    """Does all of it now."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: T = end.value
            return result


def advance(work: Iterator[None], gpu: Gpu, seconds: float) -> bool:
    """Does at least one slice, and more for about this long. True if nothing is left."""
    deadline = perf_counter() + seconds
    for _ in work:
        gpu.context.finish()  # or the time would be spent later, all at once
        if perf_counter() > deadline:
            return False
    return True
