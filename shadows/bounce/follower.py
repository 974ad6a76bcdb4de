"""Keeps the light in the shade up with a scene's frames, on a thread of its own."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import lru_cache
from time import monotonic, perf_counter
from weakref import WeakKeyDictionary

from shadows.bounce.solver import Answer, Question, Solver
from shadows.scene.scene import Scene, Shot

_SOLVERS = WeakKeyDictionary[Scene, Solver]()
_POLL_SECONDS = 0.02
_FIRST_SECONDS = 2.5  # that the first live frame waits, rather than open in flat light
_LENT = 0.15  # of the time since the last live frame
_ADAPTING_SECONDS = 0.4  # in which the exposure makes most of a change
_FILM_FRAME_SECONDS = 1 / 30


class Follower:
    """The answers for one run of frames. Those of a split's two sides are one run."""

    def __init__(self, scene: Scene, worker: ThreadPoolExecutor) -> None:
        self._solver, self._worker = _SOLVERS.get(scene) or Solver(scene), worker
        _SOLVERS[scene] = self._solver
        self.seconds = 0.0  # that the last answer took
        self._latest = self._shown = Answer(None, 1.0, 1.0)
        self._asked: Question | None = None
        self._pending: Future[Answer] | None = None
        self._is_exact = False  # the latest answer depends on its question alone
        self._shot: Shot | None = None
        self._shown_at = self._rests_until = monotonic()

    def still(self, question: Question, meanwhile: Callable[[], None]) -> Answer:
        """It depends on the question alone. `meanwhile` is called now and then as it waits."""
        if question != self._asked or not self._is_exact:
            self._ask(question, is_exact=True)
        self._shown, self._shot = self._awaited(meanwhile), None
        return self._shown

    def film(self, shot: Shot, question: Question, meanwhile: Callable[[], None]) -> Answer:
        """It keeps the last frame's lattice while that serves, and its exposure adapts."""
        if question != self._asked:
            self._ask(question, is_exact=False)
        self._awaited(meanwhile)
        return self._adapted(shot, _FILM_FRAME_SECONDS)

    def live(self, shot: Shot, question: Question) -> Answer:
        """As `film`, but it is the last answer that has arrived.

        A frame lends the other thread a little of its time. A software renderer holds the
        interpreter for nearly all the rest, and that thread would never finish.
        """
        if shot is self._shot and self._asked:
            return self._shown
        now, is_first = monotonic(), not self._asked
        if question != self._asked and not self._pending and now >= self._rests_until:
            self._ask(question, is_exact=is_first)
        seconds = now - self._shown_at
        patience = _FIRST_SECONDS if is_first else _LENT * min(seconds, 1)
        if self._pending and wait([self._pending], patience).done:
            self._awaited(lambda: None)
        return self._adapted(shot, math.inf if is_first else seconds)

    def _ask(self, question: Question, is_exact: bool) -> None:
        def answer() -> Answer:
            start, found = perf_counter(), self._solver.answer(question, last)
            self.seconds = perf_counter() - start
            self._rests_until = monotonic() + min(self.seconds, _ADAPTING_SECONDS)
            return found

        if self._pending:
            self._pending.cancel()
        last = None if is_exact else self._latest.probes
        self._asked, self._is_exact, self._pending = question, is_exact, self._worker.submit(answer)

    def _awaited(self, meanwhile: Callable[[], None]) -> Answer:
        while self._pending and wait([self._pending], _POLL_SECONDS).not_done:
            meanwhile()
        if self._pending:
            self._latest, self._pending = self._pending.result(), None
        return self._latest

    def _adapted(self, shot: Shot, seconds: float) -> Answer:
        if shot is not self._shot:
            old, new, kept = self._shown, self._latest, math.exp(-seconds / _ADAPTING_SECONDS)
            exposure = new.exposure * (old.exposure / new.exposure) ** kept
            openness = new.openness + (old.openness - new.openness) * kept
            self._shown, self._shot = new._replace(exposure=exposure, openness=openness), shot
            self._shown_at = monotonic()
        return self._shown


class Followers:
    """One for each look that is being drawn of a scene."""

    def __init__(self, scene: Scene) -> None:
        self._worker = ThreadPoolExecutor(1, "jfa-shadows-bounce")
        self._of = lru_cache(8)(lambda look: Follower(scene, self._worker))

    def of(self, question: Question) -> Follower:
        return self._of((question.bounces, question.sources.glows, question.sources.daylight.tint))

    def release(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)
