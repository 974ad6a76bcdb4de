"""A thread that owns a context, so that callers on any other need none, and keep their own."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from shadows.gpu.context import headless

T = TypeVar("T")
_Calls = SimpleQueue[tuple[Callable[[], Any], Future[Any]]]
_QUEUES: dict[int, _Calls] = {}  # by process, as a forked one has lost the thread


def submit(call: Callable[[], T]) -> Future[T]:
    """Calls are made one at a time, with the context current. A finalizer may submit too."""
    future: Future[T] = Future()
    calls = _QUEUES.setdefault(os.getpid(), new := _Calls())
    if calls is new:
        threading.Thread(target=_serve, args=(calls,), name="jfa-shadows", daemon=True).start()
    calls.put((call, future))
    return future


def _serve(calls: _Calls) -> None:
    while True:
        _make(*calls.get())


def _make(call: Callable[[], T], future: Future[T]) -> None:
    try:
        with headless().context:
            result = call()
    except BaseException as error:
        future.set_exception(error)
    else:
        future.set_result(result)
