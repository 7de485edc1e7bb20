"""The one definition of current work, which decides whether a working note is shown unasked.

A working note is current work while it is from its author's latest session in this project, is
less than a week old, and no commit but that of the work itself has changed its code. It must also
say something of that code: one that was placed by a guess, reports a past change, or is a mere
description in a long summary, gets no lens.
"""

import re
import time
from collections.abc import Iterator

from daimon_ls.code.catalog.file_names import base_name, is_prose
from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.history.past import when_stated
from daimon_ls.code.mentions.parse import find_mentions
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.selections import Statement
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.formats.work import SITTING
from daimon_ls.model.notes import Note
from daimon_ls.model.times import DAY
from daimon_ls.model.worth_a_lens import reports_a_change, stands_out_in_a_summary

_LONGEST = 7 * DAY
_NOT_YET_KNOWN: object = "not yet known"
_LONG_SESSION = 5  # with more notes than this, it is a summary of all that the agent saw
_GENERATED_ID = re.compile(r"\d{8}T\d{6}Z-[0-9a-f]{8}")  # of a checkpoint that named no session


class CurrentWork:
    def __init__(self, code: CodeIndex) -> None:
        self._code = code
        self._latest: tuple[Snapshot, dict[str, set[str]]] | None = None
        self._team: tuple[Snapshot, frozenset[tuple[str, bool]]] | None = None

    def candidate_ids(self, snapshot: Snapshot) -> set[str]:
        """Return the ids of the notes that may be current work, without loading any note."""
        return set().union(*self._latest_sessions(snapshot).values())

    def judged(self, snapshot: Snapshot, note: Note, code: tuple[str, str | None] | None) -> Note:
        """Return a working note with `current_work` set, and a standing note as it is.

        `code` is the file and the definition that the note names. A pin needs none, because a
        change to its lines makes the note stale.
        """
        if note.standing or note.is_document:
            return note
        return note._replace(current_work=self._is_current(snapshot, note, code))

    def _is_current(
        self, snapshot: Snapshot, note: Note, code: tuple[str, str | None] | None
    ) -> bool | None:
        """Tell whether a note is current work, or return None if it is neither that nor older.

        That is so of a recent note that says nothing of its code, and while git has yet to answer.
        """
        if note.stale or time.time() - note.first_seen >= _LONGEST:
            return False
        session = self._latest_sessions(snapshot).get(note.identity.person, set())
        if note.item_id not in session:
            return False
        if reports_a_change(note) or (code and not _names(note, *code)):
            return None
        names_a_document = code is not None and is_prose(code[0])  # mostly in passing
        if len(session) > _LONG_SESSION and (names_a_document or not stands_out_in_a_summary(note)):
            return None
        history = self._code.history
        if not (history.may_wait or self._code.ready):  # it may yet turn out to be stale
            return None
        if code is None:
            return True
        from daimon_ls.code.pins import later_changes  # few notes get this far

        since = *code, when_stated(note)
        if note.kind == "topic" and len(session) > _LONG_SESSION:  # its work is done once committed
            changed = history.ask_or(_NOT_YET_KNOWN, later_changes.has_any_commit, *since)
        else:
            team = self._team_of(snapshot)
            changed = history.ask_or(_NOT_YET_KNOWN, later_changes.has_later_commit, *since, team)
        return None if changed == _NOT_YET_KNOWN else not changed

    def _team_of(self, snapshot: Snapshot) -> frozenset[tuple[str, bool]]:
        """Return each member's name, and whether that is the user."""
        cached = self._team
        if cached is None or cached[0] is not snapshot:
            others = ((person.name, False) for person in snapshot.teammates())
            cached = self._team = snapshot, frozenset([(snapshot.people.author, True), *others])
        return cached[1]

    def _latest_sessions(self, snapshot: Snapshot) -> dict[str, set[str]]:
        """Return the ids of the notes of each author's latest session."""
        cached = self._latest
        if cached is None or cached[0] is not snapshot:
            stated = snapshot.select(selections.working_statements, time.time() - _LONGEST)
            found = {who: {one.item_id for one in _latest_session(stated[who])} for who in stated}
            cached = self._latest = snapshot, found
        return cached[1]


def _names(note: Note, path: str, symbol: str | None) -> bool:
    """Tell whether a note names that definition, or for no definition, that file."""
    if symbol is None:
        return base_name(path) in note.text
    name = symbol.rpartition(".")[2].rstrip("?!")
    return any(name in mention.parts for mention in find_mentions(note.text))


def _latest_session(statements: list[Statement]) -> Iterator[Statement]:
    """Yield one person's newest statements, back to a long pause or to another named session.

    An agent records single notes without naming its session, so only time tells theirs apart.
    """
    names = {one.session for one in statements}
    session, next_at = None, None
    for one in sorted(statements, key=lambda one: -one.when):
        name = _session_name(one.session, names)
        is_same = name is not None and name == session
        if not is_same and ((name and session) or (next_at and next_at - one.when > SITTING)):
            return
        session, next_at = name or session, one.when
        yield one


def _session_name(session_id: str, known: set[str]) -> str | None:
    """Return a session's name, without the number that its later checkpoints are given."""
    if _GENERATED_ID.fullmatch(session_id):
        return None
    first = re.sub(r"-\d+$", "", session_id)
    return first if first in known else session_id
