"""The teammates' standing notes under an open file's uncommitted edits, and those it triggers."""

from pathlib import Path
from typing import NamedTuple

from daimon_ls.code.syntax.difference import Difference
from daimon_ls.code.text import versions
from daimon_ls.code.text.git_dir import head_files
from daimon_ls.code.text.lines import read_text, unify_newlines
from daimon_ls.code.text.local_git import LocalGit
from daimon_ls.memory.change import files_with_notes, touched, triggers
from daimon_ls.memory.change.comparison import text_of
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.placement.placer import span
from daimon_ls.memory.read import file_notes
from daimon_ls.memory.snapshot import selections
from daimon_ls.model.notes import Note, NoteKey
from daimon_ls.model.people import person_key


class EditedNote(NamedTuple):
    note: Note
    first: int  # the lines of the edit, in the text as it is now
    last: int  # before `first` if it only deleted


class _Committed(NamedTuple):
    path: str  # the old path, if the file has been renamed
    text: str
    others: list[str]  # the file's text in each commit that is being merged


class EditTracker:
    """Follows one file for as long as it is open. Use it from one thread at a time."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._head: tuple[object, _Committed | None] = None, None
        self._loaded_over: str | None = None  # what was committed when the editor last read it
        self._placed: tuple[object, list[Note]] = None, []
        self._found: tuple[object, list[EditedNote]] = None, []
        self._triggered: tuple[object, list[EditedNote]] = None, []
        # How often the user had confirmed or replied to each note when its edit began.
        self._responses_before: dict[NoteKey, int] | None = None

    def notes(self, memory: Memory, text: str) -> list[EditedNote]:
        """Return the edited notes, best first, unless the user has responded since the edit."""
        committed = self._committed(memory) if memory.snapshot().has_stored_notes else None
        edited = self._edited(memory, committed, text) if committed else []
        if self._responses_before is None and committed:
            self._responses_before = {
                n.identity: _responses_before_commit(memory, committed, n) for n, *_ in edited
            }
        known = self._responses_before or {}
        now = {note.identity: len(_own_responses(memory, note)) for note, *_ in edited}
        self._responses_before = before = {key: known.get(key, count) for key, count in now.items()}
        unanswered = [one for one in edited if now[one.note.identity] <= before[one.note.identity]]
        return unanswered + self._on_added_lines(memory, committed, text)

    def _on_added_lines(
        self, memory: Memory, committed: _Committed | None, text: str
    ) -> list[EditedNote]:
        """Return anybody's standing notes, the user's too, on each added line with a trigger."""
        cache_key = memory.snapshot(), committed, text
        if cache_key != self._triggered[0]:
            found = triggers.in_file(memory, self._path, committed.text if committed else "", text)
            standing = [note for note in found if note.standing]
            self._triggered = cache_key, [EditedNote(n, *span(n.location)) for n in standing]
        return self._triggered[1]

    def _committed(self, memory: Memory) -> _Committed | None:
        """Return the file's committed path and text, and its versions in a merge."""
        root, checkout = memory.project.root, memory.project.git
        signatures = [files_with_notes.file_signature(str(path)) for path in head_files(root)]
        if signatures != self._head[0] and checkout.git_dir and not checkout.fault:
            found = _read_committed(root, versions.uncommitted(root, self._path))
            if found is None:
                staged = versions.changed_files(root, staged=True).files
                renamed = next((one for one in staged if one.new_path == self._path), None)
                found = _read_committed(root, renamed) if renamed else None
            self._head = signatures, found
        return self._head[1]

    def _edited(self, memory: Memory, committed: _Committed, text: str) -> list[EditedNote]:
        # After a pull, an editor that has not yet read the file again seems to undo what came.
        is_behind = self._loaded_over not in (None, committed.text)
        saved = read_text(memory.project.root, self._path) if is_behind else text
        if unify_newlines(saved or "") == unify_newlines(text):
            self._loaded_over, is_behind = committed.text, False
        cache_key = memory.snapshot(), committed, text, is_behind, memory.placer.code.ready
        if cache_key != self._found[0]:
            others = [*committed.others, self._loaded_over or ""] if is_behind else committed.others
            found = []
            if text != committed.text and (
                difference := Difference(committed.path, committed.text, text, others)
            ):
                for note in self._standing(memory, committed):
                    if lines := difference.within(*span(note.location)):
                        found.append(EditedNote(note, *lines))
            first = {one.note.identity: one for one in reversed(found)}
            self._found = cache_key, [one for one in found if first[one.note.identity] is one]
        return self._found[1]

    def _standing(self, memory: Memory, committed: _Committed) -> list[Note]:
        cache_key = memory.snapshot(), committed, memory.placer.code.ready
        if cache_key != self._placed[0]:
            whole = {committed.path: (committed.text, lambda *_: True)}
            ids = cache_key[0].select(selections.teammates_standing_ids)  # there may be thousands
            found = touched.in_version(memory, "HEAD", whole, only=ids) if ids else []
            notes = filter(touched.is_teammates_standing_note, found)
            self._placed = cache_key, file_notes.best_first(list(notes))
        return self._placed[1]


def _read_committed(root: Path, file: versions.FileChange) -> _Committed | None:
    wanted = [(file.old, file.old_path), *((name, file.new_path) for name in file.others)]
    read = versions.read(root, wanted)
    old, *others = (read.get(version) for version in wanted)
    if not isinstance(old, str):
        return None
    return _Committed(file.old_path, old, [text_of(other or "") for other in others])


def _own_responses(memory: Memory, note: Note) -> list[float]:
    """Return the times at which the user confirmed or replied to the note."""
    me = person_key(memory.author)
    confirmed = [one.when for one in note.confirmations if person_key(one.author) == me]
    return confirmed + [one.first_seen for one in note.thread if one.own and not one.agent]


def _responses_before_commit(memory: Memory, committed: _Committed, note: Note) -> int:
    """Count the user's responses before the file's last commit, when an edit could have begun."""
    if not (responses := _own_responses(memory, note)):
        return 0
    log = "log", "-1", "--format=%ct", "--", committed.path
    last_commit = float(LocalGit(memory.project.root).ask(*log) or 0)
    return sum(when < last_commit for when in responses)
