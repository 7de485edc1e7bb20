"""Asks the history what became of the names in a note that the code does not define."""

import re
from typing import Any

from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.history import removals
from daimon_ls.code.history.past import Moment, when_last_true, when_stated
from daimon_ls.code.history.removals import Removal
from daimon_ls.code.mentions.absent import is_file_name
from daimon_ls.code.mentions.sentence import describes_a_removal
from daimon_ls.model.formats.work import name_hash
from daimon_ls.model.notes import Note

_MOST_RENAMES = 5
_MAYBE_REMOVED: Any = Removal(None)  # stands in while git has yet to answer


class GoneNames:
    def __init__(self, code: CodeIndex) -> None:
        self._code = code

    def read(self, note: Note, absent: dict[str, bool]) -> tuple[str, dict[str, str | None]]:
        """Return the text with new names for what was renamed, and each removed name's file."""
        text, gone = note.text, {}
        for name, is_unused in absent.items():
            removal = self._removal(name, when_stated(note), note)
            if note.edited and not removal:
                edited = Moment(note.edited, note.author, note.own, None)
                removal = self._removal(name, edited, note)
            since = self._since_confirmed(name, note) if note.confirmations else removal
            removal = removal or since
            if removal and (successor := self._present_name(removal, when_stated(note))):
                text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", successor.replace("\\", ""), text)
            elif since and is_unused:
                gone[name] = since.home
        return text, gone

    def _since_confirmed(self, name: str, note: Note) -> Removal | None:
        was_gone = name_hash(name) in note.confirmations[-1].absent
        return None if was_gone else self._removal(name, when_last_true(note), note)

    def _removal(self, name: str, moment: Moment, note: Note) -> Removal | None:
        question = removals.find_file_removal if is_file_name(name) else removals.find_name_removal
        removal: Removal | None = self._code.history.ask_or(_MAYBE_REMOVED, question, name, moment)
        if removal is _MAYBE_REMOVED and note.standing:  # a working note waits to be shown
            return None
        is_described = removal and removal.is_part_of_work and describes_a_removal(note.text)
        return None if is_described else removal

    def _present_name(self, removal: Removal, moment: Moment) -> str | None:
        name = removal.successor
        for _ in range(_MOST_RENAMES):
            if name is None or not self._code.absent(f"`{name}`"):
                return name
            name = self._code.history.ask(removals.next_name, name, moment)
        return None
