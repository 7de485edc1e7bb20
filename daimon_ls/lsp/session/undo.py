"""The user's acts in this editor, in order. They are kept only while the server runs."""

import asyncio
import secrets
from typing import TYPE_CHECKING, NamedTuple

from daimon_ls.lsp.render import titles
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.memory.memory import Memory
from daimon_ls.model.printable import capital

if TYPE_CHECKING:
    from daimon_ls.memory.write.undo.changes import Changes

_KEPT = 200


class PastAct(NamedTuple):
    number: int
    what: str  # such as `the edit`; never the note's words, which may be forgotten
    project: Checkout
    changes: "Changes"
    private: bool


class NextUndo(NamedTuple):
    act: PastAct | None  # the last one that can be undone
    title: str | None  # such as `Undo the edit: “Cap retries at five”`
    passed: list[PastAct]  # the later ones, which cannot
    obstacle: str | None  # a sentence that says why the very last cannot


class UndoList:
    def __init__(self) -> None:
        self.acts: list[PastAct] = []  # oldest first
        self.lock = asyncio.Lock()  # held for each act and each undo, to keep their order
        # A button that an earlier server left on screen must name no act of this one.
        self._number = secrets.randbelow(2**30)

    def add(self, what: str, project: Checkout, changes: "Changes", private: bool) -> PastAct:
        self._number += 1
        self.acts = [*self.acts, PastAct(self._number, what, project, changes, private)][-_KEPT:]
        return self.acts[-1]

    def remove(self, gone: list[PastAct]) -> None:
        numbers = {act.number for act in gone}
        self.acts = [act for act in self.acts if act.number not in numbers]

    async def next(self) -> NextUndo:
        """Return what Undo would do now."""
        passed: list[PastAct] = []
        obstacle = None
        for act in reversed(self.acts):
            title, why_not = await act.project.read(describe, act)
            if not why_not:
                return NextUndo(act, f"Undo {title}", passed, obstacle)
            passed.append(act)
            obstacle = obstacle or f"{capital(act.what)} cannot be undone: {why_not}."
        return NextUndo(None, None, passed, obstacle)


def describe(memory: Memory, act: PastAct) -> tuple[str, str | None]:
    """Return the act's name with its note's present words, and why it cannot be undone."""
    from daimon_ls.memory.write.undo import take_back

    name, notes = act.what, take_back.subjects(memory, act.changes)
    if notes:
        name += f": {titles.quoted(notes[0])}"
    if others := [note for note in notes[1:] if note.kind == notes[0].kind]:
        name += (
            f" and {titles.quoted(others[0])}" if len(others) == 1 else f" and {len(others)} more"
        )
    return name, take_back.why_not(memory, act.changes)
