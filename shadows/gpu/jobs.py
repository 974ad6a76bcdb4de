"""Time-slicing: ordinary code that draws can be put aside between two passes, and taken up later.

That keeps a window alive through a slow picture, with one thread and one OpenGL context.
"""

from collections.abc import Callable
from time import perf_counter

from greenlet import getcurrent, greenlet


class Job(greenlet):
    """A call that is made a slice at a time. `throw()` abandons it, and unwinds its `with`s."""

    deadline = 0.0

    def advance(self, seconds: float) -> bool:
        """Runs at least one pass, and more for about this long. True once the call has returned."""
        self.deadline = perf_counter() + seconds
        self.switch()
        return self.dead


def pause_if_due(wait_for_gpu: Callable[[], None]) -> None:
    """Inside a Job whose time is up, returns from its `advance`. Otherwise it does nothing."""
    if isinstance(job := getcurrent(), Job) and job.parent:
        wait_for_gpu()  # or the time would be spent later, all at once
        if perf_counter() > job.deadline:
            job.parent.switch()
