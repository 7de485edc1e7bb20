"""Finds the broad notes on a change, and the added lines that hold a note's trigger.

A line is added if the change leaves more lines like it, apart from indentation, within the note's
scope than there were. So a line that only moves, or whose file is renamed, brings up nothing.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from daimon_ls.code.text.lines import split_lines
from daimon_ls.code.text.local_git import LocalGit
from daimon_ls.code.text.versions import Unreadable
from daimon_ls.memory.change.comparison import Comparison, compare, text_of
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from daimon_ls.model.notes import AppliesTo, Location, Note


class _File(NamedTuple):
    """One changed file. Its lines are without indentation."""

    old_path: str
    path: str
    old: list[str]
    new: list[str]
    as_written: list[str]  # the new lines, with their indentation
    added: Counter[str]
    removed: Counter[str]

    @property
    def added_text(self) -> str:
        return "\n".join(line for line in self.as_written if line.strip() in self.added)


def _compared(old_path: str, path: str, old: str, new: str, *merged: str) -> _File:
    """Compare two versions. A line that a commit being merged has is not added either."""
    as_written = split_lines(new)
    before, after = _stripped(split_lines(old)), _stripped(as_written)
    known = Counter(before)
    removed = known - Counter(after)
    for other in merged:
        known |= Counter(_stripped(split_lines(other)))
    return _File(old_path, path, before, after, as_written, Counter(after) - known, removed)


def _stripped(lines: list[str]) -> list[str]:
    return [line.strip() for line in lines]


def on_change(memory: Memory, change: Comparison, listed: list[Note]) -> list[Note]:
    """Return the notes on each line that sets off a trigger, and the broad notes not yet listed."""
    snapshot = memory.snapshot()
    may_cover = snapshot.select(selections.has_broad_notes) or snapshot.select(
        selections.has_scoped_documents
    )
    if not (may_cover or has_triggers(memory)):
        return []
    untracked = _untracked(memory) if change.is_uncommitted else []
    paths = {path for file in change.files if file.differs for path in file.change[:2]}
    paths.update(untracked)
    found = _triggered(memory, _files(memory, change, untracked)) if has_triggers(memory) else []
    shown = {note.identity for note in (*listed, *found)}
    broad = memory.placer.scopes.on_files(snapshot, paths) if paths else []
    return found + [note for note in broad if note.identity not in shown]


def has_triggers(memory: Memory) -> bool:
    return memory.snapshot().select(selections.has_triggers)


def in_file(memory: Memory, path: str, before: str, now: str) -> list[Note]:
    """Return the notes on the lines that set off a trigger and that the file lacked `before`.

    Git is asked about the rest of the uncommitted change only if there may be such a line.
    """
    if not has_triggers(memory):
        return []
    file = _compared(path, path, before, now)
    found = _triggered(memory, [file])
    if not (found and memory.project.git.git_dir) or memory.project.git.fault:
        return found if before else []  # without git, nothing says which lines are new
    change = compare(memory, unsaved=[path, *memory.placer.code.sources.buffers()])
    new_lines = {at for at, line in enumerate(file.new, 1) if line in file.added}
    untracked = _untracked(memory)
    if not (before or (memory.project.root / path).exists()):  # it has never been saved
        untracked.append(path)
    return [
        note
        for note in _triggered(memory, _files(memory, change, untracked), path)
        if note.location and (note.location.start or 0) in new_lines
    ]


def _untracked(memory: Memory) -> list[str]:
    listed = LocalGit(memory.project.root).ask("ls-files", "-z", "--others", "--exclude-standard")
    return [path for path in listed.split("\0") if path and not path.endswith("/")]


def _files(memory: Memory, change: Comparison, untracked: list[str]) -> list[_File]:
    files = {
        one.change.new_path: _compared(*one.change[:2], one.old, text_of(one.new), *one.merged)
        for one in change.files
        if not isinstance(one.old, Unreadable)
    }
    for path in set(untracked) - files.keys():
        files[path] = _compared(path, path, "", memory.placer.code.text(path) or "")
    return [files[path] for path in sorted(files)]


def _triggered(memory: Memory, files: list[_File], only: str | None = None) -> list[Note]:
    added = [(file, file.added_text) for file in files if file.added]
    wanted = "\n".join(text for file, text in added if only in (None, file.path))
    found = []
    for note in memory.snapshot().select(selections.triggered_by, wanted) if wanted else ():
        scope = note.applies_to or AppliesTo()
        moved: Counter[str] = Counter()
        for file in files:
            if file.removed and memory.placer.scopes.entry_for(scope, file.old_path):
                moved += file.removed
        for file, text in added:
            if any(trigger in text for trigger in scope.when):
                lines = _lines_in_scope(memory, note, file.path, len(file.new))
                for at in _added_lines(file, scope, moved):
                    if only in (None, file.path) and any(at + 1 in span for span in lines):
                        where = Location(file.path, at + 1, at + 1, "trigger")
                        found.append(
                            memory.placer.judged(memory.snapshot(), note._replace(location=where))
                        )
    return found


def _added_lines(file: _File, scope: AppliesTo, moved: Counter[str]) -> Iterator[int]:
    """Yield the positions of the new lines with a trigger. Each moved line is taken from `moved`.

    Of several equal lines, the new ones are those with the fewest of their old neighbours.
    """
    positions: dict[str, list[int]] = {}
    for at, line in enumerate(file.new):
        if line in file.added and any(trigger in file.as_written[at] for trigger in scope.when):
            positions.setdefault(line, []).append(at)
    old_pairs, padded = set(pairwise(["", *file.old, ""])), ["", *file.new, ""]

    def old_neighbours(at: int) -> tuple[int, int]:
        return len(old_pairs.intersection(pairwise(padded[at : at + 3]))), -at

    for line, alike in positions.items():
        from_elsewhere = min(moved[line], file.added[line])
        moved[line] -= from_elsewhere
        yield from sorted(sorted(alike, key=old_neighbours)[: file.added[line] - from_elsewhere])


def _lines_in_scope(memory: Memory, note: Note, path: str, count: int) -> list[range]:
    if memory.placer.scopes.entry_for(note.applies_to or AppliesTo(), path):
        return [range(1, count + 1)]
    return memory.placer.pinned_lines(note, path)
