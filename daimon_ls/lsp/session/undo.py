"""The user's last changes in this editor, and how to undo each."""

from collections.abc import Callable
from typing import NamedTuple

from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.model.errors import BadInput

_KEPT = 50


class Undoable(NamedTuple):
    what: str  # such as `retiring the note`; never the note's words, which may be forgotten
    project: Checkout
    undo: Callable[[Memory], Outcome]
    private: bool


class UndoList:
    def __init__(self) -> None:
        self._acts: dict[int, Undoable] = {}
        self._count = 0

    @property
    def last(self) -> Undoable | None:
        return next(reversed(self._acts.values()), None)

    def add(self, act: Undoable) -> int:
        self._count += 1
        self._acts = dict([*self._acts.items(), (self._count, act)][-_KEPT:])
        return self._count

    def take(self, number: int | None) -> Undoable:
        """Remove and return that change, or the last, so that a failed undo blocks no other."""
        if not (act := self._acts.pop(number or max(self._acts, default=0), None)):
            raise BadInput("there is nothing to undo")
        return act
