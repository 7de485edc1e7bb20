"""A cache of the answers that need git, so that an editor never has to wait for one."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from daimon_ls.code.history.log import Log, LogCache
from daimon_ls.code.history.past import Past
from daimon_ls.code.text.lines import file_signature
from daimon_ls.code.text.local_git import CheckoutStatus, LocalGit

P = ParamSpec("P")
T = TypeVar("T")

_RECENT_SECONDS = 1
_MOST_ANSWERS = 100_000


class HistoryCache:
    """Calls functions of a `Past` and caches their results. It is thread-safe."""

    def __init__(self, root: Path, git: LocalGit, cache_dir: Path) -> None:
        self._root, self._git = root, git
        self.cache = LogCache(root, cache_dir)
        self.on_question: Callable[[], object] | None = None  # must lead to a `catch_up`
        self.version = 0  # changes with any answer that was given before
        self._asking, self._thread = threading.RLock(), threading.local()
        self._past: Past | None = None
        self._state: object = None
        self._looks, self._looked = 0, -1
        self._given: tuple[CheckoutStatus | None, float] = None, 0.0  # and when it was
        # By function and arguments: the state that it was worked out in, and the answer.
        self._answers: dict[tuple[Any, ...], tuple[object, Any]] = {}
        self._is_behind = False

    def look_again(self, status: CheckoutStatus | None = None) -> None:
        """Make the next question check whether the checkout has changed. `status` is fresh."""
        self._given = status, time.monotonic()
        self._looks += 1

    @property
    def may_wait(self) -> bool:
        return not (self.on_question and getattr(self._thread, "in_a_hurry", False))

    @contextmanager
    def without_waiting(self) -> Iterator[None]:
        """Make `ask` return its last answer or None in this thread, leaving git to `catch_up`."""
        before, self._thread.in_a_hurry = getattr(self._thread, "in_a_hurry", False), True
        try:
            yield
        finally:
            self._thread.in_a_hurry = before

    def ask(
        self, question: Callable[Concatenate[Past, P], T], *args: P.args, **_: P.kwargs
    ) -> T | None:
        """Return the cached result of `question(past, *args)`. The arguments must be hashable."""
        return self.ask_or(None, question, *args, **_)

    def ask_or(
        self,
        meanwhile: T | None,
        question: Callable[Concatenate[Past, P], T],
        *args: P.args,
        **_: P.kwargs,
    ) -> T | None:
        """Do as `ask` does, but return `meanwhile` for as long as git has not answered."""
        key = question, *args
        answer: T | None = self._answer(key) if self.may_wait else self._last_answer(key, meanwhile)
        return answer

    def catch_up(self) -> None:
        """Answer the postponed questions, and all earlier ones if the checkout has changed."""
        with self._asking:
            if self._answers:
                self._current_past()
            while self._is_behind:
                self._is_behind = False
                for key in list(self._answers):
                    self._answer(key)

    def _last_answer(self, key: tuple[Any, ...], meanwhile: object) -> Any:
        """Return the cached answer without running git, and postpone a question that is new."""
        if (known := self._answers.get(key)) is None and self.on_question:
            known = self._answers.setdefault(key, (None, meanwhile))
            self._is_behind = True
            self.on_question()
        return known and known[1]

    def _answer(self, key: tuple[Any, ...]) -> Any:
        with self._asking:
            past, known = self._current_past(), self._answers.get(key)
            if known and known[0] is self._state:
                return known[1]
            answer = key[0](past, *key[1:]) if past else None
            if len(self._answers) >= _MOST_ANSWERS:
                self._answers.clear()
                self.version += 1
            self._answers[key] = self._state, answer
            if known and (known[1] or None) != (answer or None):
                self.version += 1
            return answer

    def _current_past(self) -> Past | None:
        """Return the checkout's current history, or None if it has no git or no commits."""
        if self._looked != self._looks:
            self._looked = self._looks
            status, given_at = self._given
            if status is None or time.monotonic() - given_at > _RECENT_SECONDS:
                status = self._git.status()
            refs = self._git.ask("show-ref", "--head")
            signatures = [
                file_signature(f"{self._root}/{change.path}") or object()
                for change in status.changes
                if change.path
            ]
            if (state := (status[:3], refs, signatures)) != self._state:
                self._state, self._is_behind, last = state, True, self._past
                self._past = None
                if status.commit:
                    log = last.log if last and last.log.refs == refs else None
                    log = log or Log(self._git, self.cache, refs)
                    self._past = Past(self._root, self._git, log, status)
        return self._past
